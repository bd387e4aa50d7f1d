#pragma once

#include "passes/draw/parameters.h"

namespace underpass::passes {

// The size of the patches that a tessellation shader receives: the pipeline's control points for a
// control shader, and that shader's output size for an evaluation shader.
struct PatchSize {
  std::optional<ir::Word> vertices;
  bool perDraw = false;

  bool operator==(const PatchSize&) const = default;
};

// Replaces PatchVertices by a constant or a per-draw value. With neither it stays.
bool lowerPatchVertices(const ir::EntryPoint& entry, const PatchSize& size, Parameters& parameters);

}  // namespace underpass::passes
