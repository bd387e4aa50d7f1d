#pragma once

#include "passes/core/pass.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/contract.h"

namespace underpass::passes::prepass {

// Needs: a target that holds render passes, and every per-draw value bound.
// Does: turns all stages before the rasterizer into compute kernels, if one of them is emulated or
//   the state asks for it, and puts a raster shader in their place. Where it does not, it spells
//   out invariance as a kernel would, if the target needs that.
// Leaves: a PrepassPlan, the state that the raster shader is drawn with, and no stage with an
//   emulated stage's capability.
Pass prepassPass();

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

}  // namespace underpass::passes::prepass
