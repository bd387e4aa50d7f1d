#pragma once

#include <vector>

#include "ir/entry_point.h"

namespace underpass::passes {

// A quick look for the usual case: that this part of `variable` is given something made from an
// input or a uniform, so that no simplifying could prove it never negative. A wrong yes would cost
// a needless test in the fragment shader, and a wrong no only time.
bool isPlainlySigned(const ir::EntryPoint& entry, ir::Instruction* variable,
                     const std::vector<ir::Word>& path);

}  // namespace underpass::passes
