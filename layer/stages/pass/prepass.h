#pragma once

#include "layer/stages/pass/compute_section.h"
#include "layer/stages/pass/jobs.h"

namespace underpass::layer::stages {

// Records a render pass's work phase by phase, so that the number of barriers does not depend on
// the number of draws. `awaited` is what the pass's own dependencies make its first stages wait
// for.
void recordPrepass(CommandBuffer& buffer, ComputeSection& section, const Heap& heap, PassWork& work,
                   Scope awaited);

}  // namespace underpass::layer::stages
