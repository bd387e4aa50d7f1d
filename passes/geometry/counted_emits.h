#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// Needs: an isolated geometry shader.
// Does: makes it count its emits, over all streams together, and ignore any beyond its declared
//   maximum. Lowers OutputVertices to the proven total, if there is one, but not below 1.
// Leaves: as plain constants, the specialization constants on which a lowered maximum depends. The
//   interface list is left for the caller to complete.
bool lowerToCountedEmits(const ir::EntryPoint& entry);

}  // namespace underpass::passes
