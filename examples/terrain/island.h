#pragma once

#include "examples/common/comparison.h"

namespace underpass::examples {

// An island that tessellation raises from a flat grid of patches.
extern const Comparison kIsland;

}  // namespace underpass::examples
