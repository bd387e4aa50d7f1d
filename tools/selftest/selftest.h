#pragma once

#include <optional>
#include <string>
#include <vector>

namespace underpass::tools {

struct SelftestOptions {
  std::string page;
  std::optional<unsigned> gpu;
  std::vector<std::string> features;  // All if it is empty.
  unsigned timeout = 60;              // In seconds.
};

std::vector<std::string> selftestFeatures();
// Whether every picture is right.
bool runSelftest(const SelftestOptions& options);

}  // namespace underpass::tools
