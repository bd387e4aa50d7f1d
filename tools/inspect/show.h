#pragma once

#include "tools/inspect/shader.h"

namespace underpass::tools {

struct ShowOptions {
  std::string target;  // A file, a dump, a hash or a pipeline's id; empty for `dump`.
  std::string dump;
  Language language = Language::Glsl;
  bool json = false;
};

void runShow(const ShowOptions& options);

}  // namespace underpass::tools
