#pragma once

#include "passes/draw/patch_vertices.h"
#include "passes/lowerings.h"
#include "passes/planes/planes.h"
#include "passes/treatments.h"

namespace underpass::passes {

// All that lowering needs to know of a pipeline, besides its shaders.
struct PipelineState {
  RasterState raster;
  PatchSize controlPoints;
  Lowerings lowerings{};
  std::optional<ClipPlanes> clipPlanes;
  Colour colour = kMagenta;  // For the treatments that paint.
  bool keepsIr = false;
  bool needsStreams = false;   // For a topology that the driver cannot take.
  bool clipsGeometry = false;  // In compute, and not in the fragment shader.

  bool operator==(const PipelineState&) const = default;
};

}  // namespace underpass::passes
