#pragma once

#include "layer/services/prepass/heaps.h"
#include "layer/services/prepass/jobs.h"

namespace underpass::layer {

// Records a render pass's work phase by phase, so that the number of barriers does not depend on
// the number of draws. `awaited` is what the pass's own dependencies make its first stages wait
// for.
void recordPhases(ComputeSection& section, const Heap& heap, PassWork& work, Scope awaited);

}  // namespace underpass::layer
