#pragma once

#include "passes/core/fetch_state.h"
#include "passes/core/lowerings.h"
#include "passes/core/planes.h"
#include "passes/core/robustness.h"
#include "passes/core/treatments.h"

namespace underpass::passes {

// The size of the patches that a tessellation shader receives: the pipeline's control points for a
// control shader, and that shader's output size for an evaluation shader.
struct PatchSize {
  std::optional<uint32_t> vertices;
  bool perDraw = false;

  bool operator==(const PatchSize&) const = default;
};

// What is drawn of each triangle, where the driver can only fill them.
enum class Outline : uint8_t { None, Edges, Corners };

// All that lowering needs to know of a pipeline, besides its shaders.
struct PipelineState {
  RasterState raster;
  PatchSize controlPoints;
  Lowerings lowerings{};
  std::optional<ClipPlanes> clipPlanes;
  Colour colour = kMagenta;  // For the treatments that paint.
  bool keepsIr = false;
  bool fetchesVertices = false;  // For a draw that the driver's input assembly cannot take.
  bool savesVertices = false;    // The host reads what the rasterizer gets.
  bool clipsGeometry = false;    // In compute, and not in the fragment shader.
  bool keepsItsStages = false;   // It comes by a route that the pre-pass does not follow.
  // The vertex stage's limits have room for the geometry stage's descriptors too.
  bool canMergeDescriptors = true;
  Outline outline = Outline::None;
  bool outlinesBacks = false;  // With their stencil operations, where those cannot be dynamic.
  FetchState fetch;
  Robustness robustness;

  bool operator==(const PipelineState&) const = default;
};

}  // namespace underpass::passes
