#pragma once

#include <string>
#include <vector>

#include "tools/lower.h"

namespace underpass::tools {

struct OptOptions {
  std::string input;
  std::string output;
  std::vector<std::string> specialization;  // Each is ID=VALUE.
  LowerOptions lower;
  bool simplify = false;
  bool validate = false;
  bool print = false;
};

void runOpt(const OptOptions& options);

}  // namespace underpass::tools
