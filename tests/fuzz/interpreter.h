#pragma once

#include "tests/support/shader_tools.h"

namespace underpass::test {

// Runs one invocation of a module's first entry point, and lists what can be seen from outside:
// outputs, emits, stores and discards. The seed chooses the inputs. An operation that is not folded
// gives an arbitrary function of its operands, so the result serves only to compare two modules.
std::string observe(const Spirv& code, uint32_t seed);

// All that a kernel or a raster shader takes from outside. Words that are not given, and built-in
// inputs, are zero.
struct Surroundings {
  std::vector<uint32_t> pushConstants;
  std::vector<uint32_t> attribute;  // At location 0.
  std::vector<uint32_t> memory;     // From device address 0 on, as arrays of words or vectors.
};

// The same in given surroundings, whose memory it changes. Numbers are listed by their bits.
std::string observe(const Spirv& code, Surroundings& surroundings);

}  // namespace underpass::test
