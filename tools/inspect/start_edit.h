#pragma once

#include <optional>

#include "tools/inspect/shader.h"

namespace underpass::tools {

struct EditOptions {
  std::string shader;
  std::string dump;
  std::string replaceFolder;
  std::optional<Language> language;  // By default that of an earlier edit, or else GLSL.
  bool force = false;
};

void runEdit(const EditOptions& options);

}  // namespace underpass::tools
