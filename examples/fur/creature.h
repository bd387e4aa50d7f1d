#pragma once

#include "examples/common/comparison.h"

namespace underpass::examples {

// A creature made of ellipsoids, on which a geometry shader grows fur.
extern const Comparison kCreature;

}  // namespace underpass::examples
