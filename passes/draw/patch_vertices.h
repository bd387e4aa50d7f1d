#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: the tessellation shaders, since either may declare the control shader's output size.
// Does: replaces PatchVertices by a constant, or by a per-draw value if the size is dynamic.
// Leaves: the built-in where the size is unknown, and a per-draw value for `draw_values` to bind.
Pass patchVerticesPass();

// The same for one shader.
bool lowerPatchVertices(const ir::EntryPoint& entry, const PatchSize& size, Parameters& parameters);

}  // namespace underpass::passes
