#pragma once

#include "passes/distances/lower_distances.h"
#include "passes/draw/patch_vertices.h"
#include "passes/lowerings.h"
#include "passes/planes/planes.h"
#include "passes/stage.h"

namespace underpass::passes {

// Could the lowering change a shader of this stage?
bool appliesTo(Lowering lowering, spv::ExecutionModel stage);

struct PipelineState {
  RasterState raster;
  PatchSize controlPoints;
  Lowerings lowerings{};
  std::optional<ClipPlanes> clipPlanes;
  Colour colour = kMagenta;  // For the treatments that paint.
  bool keepsIr = false;
};

struct LoweredShader {
  spv::ExecutionModel stage;
  // Holds the one entry point, under its old name; "main" in a fragment shader that was added.
  std::vector<ir::Word> code;
  std::string name;
  std::vector<Change> changes;

  // Names the shader and what was done to it.
  std::string report() const;
};

struct LoweredPipeline {
  std::vector<LoweredShader> shaders;  // Only those that changed or were added.
  std::vector<Inexact> inexact;
  std::vector<std::string> notes;  // Why something that was asked for changed nothing.
  DrawInputs drawInputs;

  // Null if that stage did not change.
  const LoweredShader* find(spv::ExecutionModel stage) const;
};

// Runs every treatment and lowering that a pipeline needs, in order. `shaders` are in the order in
// which they run; a compute shader is only treated. The result depends
// on nothing but the arguments. An error's message names the shader.
ir::Result<LoweredPipeline> lowerPipeline(std::span<const Shader> shaders,
                                          const PipelineState& state, const Target& target);

// The part of that which needs no other stage: the lowerings, with `patch` for a tessellation
// shader, and then draw parameters.
void lowerStage(Stage& stage, const Lowerings& lowerings, const PatchSize& patch,
                const Target& target);

}  // namespace underpass::passes
