#pragma once

#include "tools/inspect/shader.h"

namespace underpass::tools {

struct DiffOptions {
  std::string first;
  std::string second;  // If empty, `first` is compared with what the driver got.
  std::string dump;
  Language language = Language::Glsl;
  size_t context = 3;
};

// Returns whether it printed a difference.
bool runDiff(const DiffOptions& options);

}  // namespace underpass::tools
