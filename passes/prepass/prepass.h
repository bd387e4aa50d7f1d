#pragma once

#include "passes/core/pipeline_state.h"
#include "passes/core/stage.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/contract.h"

namespace underpass::passes::prepass {

// A vertex attribute that the shader reads.
struct FetchedAttribute {
  ir::Word location;
  ir::Word words;  // It reads no further components.
};

struct StageKernel {
  LoweredShader shader;  // Its stage is the one that it stands for, and its name "main".
  uint32_t sets;         // A bit for each descriptor set that it uses.
};

// How a pipeline's stages before the rasterizer run in compute.
struct PrepassPlan {
  Program program{};
  std::vector<StageKernel> kernels;
  std::vector<FetchedAttribute> attributes;
  std::vector<Capture> captures;
  std::vector<uint> blends;      // For each slot of a clipped record.
  bool hidesEdges = false;       // By cull distances, which must be tested per fragment.
  bool sortsLayers = false;      // The pass must be drawn once for each layer.
  bool keepsDrawsApart = false;  // Those of a multi-draw.

  Primitive primitive() const { return static_cast<Primitive>(program.corners[kClipped] - 1); }
};

// If the pipeline needs it, turns all its stages before the rasterizer into kernels, and leaves a
// raster shader in their place. Either way no stage is left with an emulated one's capability.
std::optional<PrepassPlan> lowerToPrepass(std::vector<Stage>& stages, const PipelineState& state,
                                          const Target& target);

}  // namespace underpass::passes::prepass
