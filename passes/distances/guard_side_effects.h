#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// Skips every write to a buffer or image while the boolean variable `suppress` is true. A skipped
// atomic gives zero. This is what demoting does, for drivers that cannot.
bool guardSideEffects(const ir::EntryPoint& entry, ir::Instruction* suppress);

}  // namespace underpass::passes
