#pragma once

#include <vector>

#include "ir/module.h"

namespace underpass::passes {

// Could a negative float ever be stored in the part of `variable` that `path` leads to? It answers
// no only with proof. It sees through calls, memory and composites, and sees most after `simplify`.
bool mayHoldNegative(ir::Instruction* variable, const std::vector<ir::Word>& path);

}  // namespace underpass::passes
