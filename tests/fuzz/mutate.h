#pragma once

#include <vector>

#include "ir/instruction.h"
#include "tests/fuzz/dice.h"

namespace underpass::test {

// Makes one change that knows SPIR-V's grammar, so that the reader is likely to accept the result
// and the passes get to see it.
void mutate(std::vector<ir::Word>& module, Dice& dice);

}  // namespace underpass::test
