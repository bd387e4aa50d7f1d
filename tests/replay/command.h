#pragma once

#include <string>

namespace underpass::test {

struct Outcome {
  int status;  // As a shell gives it: 128 and the signal's number, after a crash.
  std::string output;
};

// Runs `underpass replay` on lavapipe, with every layer of the tests on offer. Both strings are
// shell words.
Outcome replay(const std::string& arguments, const std::string& environment = "");

}  // namespace underpass::test
