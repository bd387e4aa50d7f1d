#pragma once

#include "tests/support/shader_tools.h"

namespace underpass::test {

// Runs one invocation of a module's first entry point, and lists what can be seen from outside:
// outputs, emits, stores and discards. The seed chooses the inputs. An operation that is not folded
// gives an arbitrary function of its operands, so the result serves only to compare two modules.
std::string observe(const Spirv& code, uint32_t seed);

}  // namespace underpass::test
