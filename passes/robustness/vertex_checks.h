#pragma once

#include "ir/entry_point.h"
#include "passes/core/draw_inputs.h"

namespace underpass::passes {

// Has a vertex shader take zeros for the attributes that are out of range, and adds the attribute
// with their VertexLimits to `inputs`. Returns false, and changes nothing, if it has no room for
// that.
bool checkVertexInputs(const ir::EntryPoint& entry, const Target& target, DrawInputs& inputs);

}  // namespace underpass::passes
