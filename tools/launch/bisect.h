#pragma once

#include "tools/launch/run.h"

namespace underpass::tools {

struct BisectOptions {
  std::vector<std::string> cures = {"skip"};
  std::string dump;
  std::string test;
  bool ask = false;
  bool json = false;
};

// Whether it found the shader.
bool runBisect(const Launch& launch, const BisectOptions& options);

}  // namespace underpass::tools
