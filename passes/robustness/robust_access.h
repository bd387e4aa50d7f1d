#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: the state's Robustness, with the tables of the pipeline's layout.
// Does: has each access to a buffer, an image or a vertex attribute give zero, or vanish, if it is
//   out of range or its descriptor is null. An access that is proven to be in range stays as it is.
// Leaves: shaders that read the tables, and in the pipeline's DrawInputs the attribute for the
//   limits of vertices. If none is free, it asks the pre-pass to fetch the vertices.
Pass robustAccessPass();
inline constexpr std::string_view kRobustAccessPass = "robust_access";

}  // namespace underpass::passes
