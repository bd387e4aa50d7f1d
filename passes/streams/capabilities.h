#pragma once

#include "ir/module.h"
#include "passes/state.h"

// The SPIR-V capabilities that go with the stages.
namespace underpass::passes::streams {

bool isEmulated(spv::ExecutionModel stage, const Target& target);
bool declaresEmulatedStage(const ir::Module& module, const Target& target);
bool dropEmulatedStages(ir::Module& module, const Target& target);
// All that a compute shader, or the raster shader, cannot use or declares for itself.
void dropGraphicsCapabilities(ir::Module& module);
// For Layer and ViewportIndex outside geometry shaders.
void declareLayerOutput(ir::Module& module);

}  // namespace underpass::passes::streams
