#pragma once

#include "ir/entry_point.h"
#include "passes/core/parameters.h"
#include "passes/core/pipeline_state.h"

namespace underpass::passes {

// Replaces PatchVertices by a constant or a per-draw value. With neither it stays.
bool lowerPatchVertices(const ir::EntryPoint& entry, const PatchSize& size, Parameters& parameters);

}  // namespace underpass::passes
