#pragma once

#include "tools/launch/run.h"

namespace underpass::tools {

struct BisectOptions {
  std::vector<std::string> cures = {"skip"};
  std::string dump;
  std::string test;
  unsigned timeout = 0;  // In seconds, unless it is 0.
  bool ask = false;
  bool json = false;
};

// Whether it found the shader.
bool runBisect(const Launch& launch, const BisectOptions& options);

}  // namespace underpass::tools
