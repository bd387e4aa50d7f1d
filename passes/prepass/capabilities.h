#pragma once

#include "ir/module.h"
#include "passes/core/state.h"

namespace underpass::passes {

inline constexpr std::string_view kGeometryShaderFeature = "geometry_shader";
inline constexpr std::string_view kTessellationShaderFeature = "tessellation_shader";
// The pre-pass, as dumps name it.
inline constexpr std::string_view kStreamsPass = "streams";

}  // namespace underpass::passes

// The SPIR-V capabilities that go with the stages.
namespace underpass::passes::prepass {

bool isEmulated(spv::ExecutionModel stage, const Target& target);
bool declaresEmulatedStage(const ir::Module& module, const Target& target);
bool dropEmulatedStages(ir::Module& module, const Target& target);
// All that a compute shader, or the raster shader, cannot use or declares for itself.
void dropGraphicsCapabilities(ir::Module& module);
// For Layer and ViewportIndex outside geometry shaders.
void declareLayerOutput(ir::Module& module);

}  // namespace underpass::passes::prepass
