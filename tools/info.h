#pragma once

#include <string>
#include <vector>

namespace underpass::tools {

struct InfoOptions {
  std::string input;
  std::vector<std::string> specialization;  // Each is ID=VALUE.
  bool json = false;
};

void runInfo(const InfoOptions& options);

}  // namespace underpass::tools
