#pragma once

#include "passes/pipeline/lower_pipeline.h"

namespace underpass::test {

// The arguments of `lowerPipeline`.
struct Request {
  std::vector<passes::Shader> shaders;
  passes::PipelineState state;
  passes::Target target;

  ir::Result<passes::LoweredPipeline> lower() const {
    return passes::lowerPipeline(shaders, state, target);
  }
};

// Anything that the layer could ask for these shaders, which are in the order of their stages.
Request randomRequest(std::vector<passes::Shader> shaders, uint32_t seed);

}  // namespace underpass::test
