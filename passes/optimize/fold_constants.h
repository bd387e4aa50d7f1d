#pragma once

#include "ir/module.h"

namespace underpass::passes {

// Needs: any module. It sees most after variables are promoted.
// Does: replaces values that are constant on every path that can run, and empties the blocks that
//   cannot.
// Leaves: branches and merges, so structured control flow remains valid.
bool foldConstants(ir::Module& module);

}  // namespace underpass::passes
