#pragma once

#include "layer/services/prepass/heap.h"
#include "layer/services/prepass/script.h"
#include "layer/services/submissions/late_work.h"

namespace underpass::layer {

// Records a render pass with all its compute work. `late` may be null unless the script needs the
// host. No query or predicate is active for the driver.
void runScript(CommandBuffer& buffer, const Script& script, Heap& heap, LateRecording* late);

// Whether it would take so many rounds that its commands should not all be held at once.
bool isVeryLong(const Script& script, const Heap& heap);

}  // namespace underpass::layer
