#pragma once

#include "examples/common/comparison.h"

namespace underpass::examples {

// A ring in four viewports, as a modelling tool shows it: three wireframes, and a BC texture.
extern const Comparison kViews;

}  // namespace underpass::examples
