#pragma once

#include "ir/entry_point.h"
#include "passes/core/parameters.h"
#include "passes/core/planes.h"

namespace underpass::passes {

inline constexpr std::string_view kPlanesPass = "clip_planes";

// Gives the last stage before the rasterizer a native ClipDistance array with an element for each
// plane up to the highest enabled one: dot(plane, clip vertex), or 0 if the plane is disabled. A
// shader that writes clip distances is left alone, unless the request appends.
bool addClipPlanes(const ir::EntryPoint& entry, const ClipPlanes& request, Parameters& parameters,
                   const Target& target);

// Follows that, once the clip vertex is dropped. A geometry shader that declares more vertices than
// it emits gives up the rest. Fails if the outputs still exceed the target's limits.
void fitOutputsToLimits(const ir::EntryPoint& entry, const Target& target);

}  // namespace underpass::passes
