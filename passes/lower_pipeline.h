#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/error.h"
#include "passes/optimize/specialize.h"
#include "passes/state.h"

namespace underpass::passes {

struct Shader {
  spv::ExecutionModel stage;  // From vertex to fragment.
  std::string entryPoint;
  std::span<const ir::Word> code;
  std::vector<SpecValue> specialization;
  std::string name;  // For messages.
};

struct LoweredShader {
  spv::ExecutionModel stage;
  // Holds the one entry point, under its old name; "main" in a fragment shader that was added.
  std::vector<ir::Word> code;
  std::string report;  // Names the shader and what was done to it.
};

// A case where the picture can differ from the native one.
struct Inexact {
  std::string shader;
  std::string reason;
};

struct LoweredPipeline {
  std::vector<LoweredShader> shaders;  // Only those that changed or were added.
  std::vector<Inexact> inexact;
};

// Runs every lowering that a graphics pipeline needs, in order. The result depends on nothing but
// the arguments. An error's message names the shader.
ir::Result<LoweredPipeline> lowerPipeline(std::vector<Shader> shaders, const RasterState& raster,
                                          const Target& target);

}  // namespace underpass::passes
