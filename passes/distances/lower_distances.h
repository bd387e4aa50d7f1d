#pragma once

#include "passes/stage.h"
#include "passes/state.h"

namespace underpass::passes {

// A case where the picture can differ from the native one.
struct Inexact {
  std::string shader;
  std::string reason;
};

// Emulates the target's missing kinds of distance in a whole pipeline. `stages` are in order, and
// gain a fragment shader if the test needs one. `tint` is for showing what is clipped.
std::vector<Inexact> lowerDistances(std::vector<Stage>& stages, const RasterState& raster,
                                    const Target& target, const Colour& tint);

}  // namespace underpass::passes
