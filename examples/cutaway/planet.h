#pragma once

#include "examples/common/comparison.h"

namespace underpass::examples {

// A planet of nested shells, cut open by clip distances, in a ring that a cull distance opens.
extern const Comparison kPlanet;

}  // namespace underpass::examples
