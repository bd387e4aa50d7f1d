#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: a pipeline with clip planes that may rasterize, and room among the last stage's outputs.
// Does: gives the last stage before the rasterizer a ClipDistance array, and drops a clip vertex
//   that nothing else reads.
// Leaves: native clip distances, for `distances` to lower, and per-draw planes for `draw_values` to
//   bind. A shader that writes clip distances is left alone, unless the request appends.
Pass clipPlanesPass();
inline constexpr std::string_view kPlanesPass = "clip_planes";

// Its first step. The array has an element for each plane up to the highest enabled one:
// dot(plane, clip vertex), or 0 if the plane is disabled.
bool addClipPlanes(const ir::EntryPoint& entry, const ClipPlanes& request, Parameters& parameters,
                   const Target& target);

// Its last step. A geometry shader that declares more vertices than it emits gives up the rest.
// Fails if the outputs still exceed the target's limits.
void fitOutputsToLimits(const ir::EntryPoint& entry, const Target& target);

}  // namespace underpass::passes
