#pragma once

#include "ir/module.h"

namespace underpass::passes {

// Replaces values that are constant on every path that can run, and empties the blocks that cannot.
// Branches and merges stay as they are, so structured control flow remains valid.
bool foldConstants(ir::Module& module);

}  // namespace underpass::passes
