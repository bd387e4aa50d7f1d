#pragma once

#include "passes/geometry/stepper.h"

namespace underpass::passes::geometry {

// Follows every way through `entry` from `start`, and gives what they agree on; nothing if none
// ends. It fails as unsupported when the budget runs out or it meets what it cannot follow.
std::optional<Tally> walkPaths(const ir::Function* entry, Path start, const Slice& slice,
                               Stepper& stepper, Values& values, WorkBudget& budget);

}  // namespace underpass::passes::geometry
