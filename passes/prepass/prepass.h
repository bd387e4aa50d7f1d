#pragma once

#include "passes/core/pass.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/contract.h"

namespace underpass::passes::prepass {

// Needs: a target that holds render passes, and every per-draw value bound.
// Does: takes over all stages before the rasterizer, if one of them is emulated or uses what the
//   driver lacks, or if the state asks for it. Where they are pure and cheap, it fuses them into
//   one raster shader. Otherwise each becomes a compute kernel, and the raster shader hands on what
//   they store. Where it does neither, it spells out invariance as a kernel would, if the target
//   needs that.
// Leaves: a PrepassPlan, the state that the raster shader is drawn with, and no stage with an
//   emulated feature's capability.
Pass prepassPass();

struct StageKernel {
  LoweredShader shader;  // Its stage is the one that it stands for, and its name "main".
  uint32_t sets;         // A bit for each descriptor set that it uses.
};

// The size of a stage's vertices, in slots, and of its primitives.
struct StreamShape {
  uint slots = 0;
  uint corners = 0;
};

enum class Spacing : uint8_t { Equal, Even, Odd };

struct TessellationPlan {
  StreamShape output;
  uint patchSlots = 0;
  uint patchInvocations = 0;  // 0 if each patch has a group to itself.
  uint domain = kTriangleDomain;
  Spacing spacing = Spacing::Equal;
  bool isClockwise = false;
  bool needsPatchSize = false;  // To be compiled in, even if it is dynamic.
};

struct GeometryPlan {
  StreamShape output;
  uint invocations = 1;
  uint maxVertices = 0;    // Of one invocation.
  uint maxPrimitives = 0;  // The same, in one vertex stream.
  uint vertexStreams = 1;
  bool hasProvenCount = false;
};

struct FusedPlan {
  uint vertices = 0;            // That the raster shader runs for, for each primitive of the draw.
  bool readsConstants = false;  // From a copy.
  uint32_t geometrySets = 0;    // A bit for each descriptor set that the geometry shader uses,
  uint32_t sets = 0;            // and that any stage does.
};

// A number or a vector in the record of a vertex that is rasterized.
struct SavedOutput {
  std::string name;
  NumberKind kind;  // A number of 64 bits counts as two unsigned words.
  uint firstWord;
  uint words;
};

// How a pipeline's stages before the rasterizer are emulated.
struct PrepassPlan {
  std::vector<ir::Word> locations;  // The attributes that the vertex shader reads.
  StreamShape assembled;
  std::optional<TessellationPlan> tessellation;
  std::optional<GeometryPlan> geometry;
  bool sortsLayers = false;  // The pass must be drawn once for each layer.
  bool readsInputAttachments = false;
  std::optional<FusedPlan> fused;

  // The rest is for a plan that is not fused.
  std::vector<StageKernel> kernels;
  std::vector<Capture> captures;
  std::optional<Clipping> clipping;
  std::vector<uint> blends;  // For each slot of a clipped record.
  bool hidesEdges = false;   // By cull distances, which must be tested per fragment.
  Outline outline = Outline::None;
  std::optional<SortKeys> sortKeys;  // If the layer sets the viewport for each primitive.
  bool joinsLines = false;
  bool runsForEachView = false;
  bool readsImages = false;
  std::optional<std::vector<SavedOutput>> savedOutputs;  // If the host reads its vertices.

  // What the last stage makes.
  StreamShape last() const {
    return geometry ? geometry->output : tessellation ? tessellation->output : assembled;
  }
  // Of what the rasterizer gets.
  uint drawnCorners() const {
    return outline == Outline::None ? last().corners : outline == Outline::Edges ? 2 : 1;
  }
  Primitive primitive() const { return static_cast<Primitive>(drawnCorners() - 1); }
};

}  // namespace underpass::passes::prepass
