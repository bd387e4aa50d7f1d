#pragma once

#include "layer/services/compute/compute.h"
#include "layer/services/descriptors/stage_layout.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {

// One of the application's stages, compiled as a compute shader.
struct CompiledKernel {
  StageLayout layout;
  ComputePipeline pipeline;
};

// Pipelines and variants with the same layout share one for as long as any of them has it. Throws
// DriverFailure.
std::shared_ptr<const CompiledKernel> kernelFor(const PipelineBuild& build,
                                                const PipelineLayout& layout,
                                                const StageKernel& source);

}  // namespace underpass::layer
