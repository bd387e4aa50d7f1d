#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: every pass that asks for a per-draw value to have run; a free vertex attribute, and a free
//   varying between each two stages up to the last that asks.
// Does: feeds those values from vertex attributes, and hands them on to the later stages.
// Leaves: in the pipeline's DrawInputs, what each draw must bind.
Pass drawValuesPass();
inline constexpr std::string_view kDrawValuesPass = "draw_values";

// The same for `stages`, which are those before the rasterizer, in order. If the first is not a
// vertex shader, it takes the values from a free input.
DrawInputs bindParameters(std::span<Stage> stages, const Target& target);

}  // namespace underpass::passes
