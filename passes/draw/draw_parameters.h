#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: a target that emulates the feature. Only a vertex shader may read the built-ins.
// Does: replaces BaseVertex, BaseInstance and DrawIndex by per-draw values. Where only multi-draws
//   are emulated, it replaces DrawIndex alone, which the driver would make 0 in each single draw.
// Leaves: none of the replaced built-ins, and with the last of them neither their capability nor
//   their extension. The values are left for `draw_values` to bind.
Pass drawParametersPass();
inline constexpr std::string_view kDrawParametersPass = "draw_parameters";
inline constexpr std::string_view kDrawParametersFeature = "draw_parameters";
inline constexpr std::string_view kMultiDrawIndirectFeature = "multi_draw_indirect";

// Add and remove the capability, with its extension.
void declareDrawParameters(ir::Module& module);
bool undeclareDrawParameters(ir::Module& module);

}  // namespace underpass::passes
