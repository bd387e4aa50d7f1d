#pragma once

#include "examples/common/comparison.h"

namespace underpass::examples {

// Four knots, each placed by a draw parameter and cut by a user clip plane.
extern const Comparison kKnots;

}  // namespace underpass::examples
