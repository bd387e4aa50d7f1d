#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// Makes a geometry shader count its emits, over all streams together, and ignore any beyond its
// declared maximum. Lowers OutputVertices to the proven total, if there is one, but not below 1.
// The specialization constants on which a lowered maximum depends become plain constants with their
// default values. The entry point must be the module's only one, and its interface list is left for
// the caller to complete.
bool lowerToCountedEmits(const ir::EntryPoint& entry);

}  // namespace underpass::passes
