#pragma once

#include "passes/core/pipeline_state.h"
#include "passes/core/stage.h"
#include "passes/distances/lower_distances.h"
#include "passes/prepass/prepass.h"

namespace underpass::passes {

class LoweringCache;

// Could the lowering change a shader of this stage?
bool appliesTo(Lowering lowering, spv::ExecutionModel stage);

struct LoweredPipeline {
  std::vector<LoweredShader> shaders;  // Only those that changed or were added.
  std::vector<Inexact> inexact;
  std::vector<std::string> notes;        // Why something that was asked for changed nothing.
  std::vector<std::string_view> causes;  // Emulated features that it is known to use.
  DrawInputs drawInputs;
  // With one, the vertex shader in `shaders` is a raster shader, and no other comes before the
  // rasterizer.
  std::optional<prepass::PrepassPlan> prepass;
  // It is right for filled polygons, and must be lowered again for draws with another mode.
  bool variesWithPolygonMode = false;

  // Null if that stage did not change.
  const LoweredShader* find(spv::ExecutionModel stage) const;
};

// Runs every treatment and lowering that a pipeline needs, in order. `shaders` are in the order in
// which they run; a compute shader is only treated. The result depends on nothing but the
// arguments, and `cache` only saves time. An error's message names the shader.
ir::Result<LoweredPipeline> lowerPipeline(std::span<const Shader> shaders,
                                          const PipelineState& state, const Target& target,
                                          LoweringCache* cache = nullptr);

// The part of that which needs no other stage. Returns false if a pass that depends on the whole
// pipeline applies too.
bool lowerAlone(Stage& stage, const PipelineState& state, const Target& target);

}  // namespace underpass::passes
