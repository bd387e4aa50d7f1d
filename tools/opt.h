#pragma once

#include <string>
#include <vector>

namespace underpass::tools {

struct OptOptions {
  std::string input;
  std::string output;
  std::vector<std::string> specialization;  // Each is ID=VALUE.
  bool simplify = false;
  bool validate = false;
  bool print = false;
};

void runOpt(const OptOptions& options);

}  // namespace underpass::tools
