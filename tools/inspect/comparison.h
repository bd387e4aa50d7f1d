#pragma once

#include "tools/inspect/line_diff.h"
#include "tools/inspect/shader.h"

namespace underpass::tools {

struct Comparison {
  Lines before;
  Lines after;
  std::vector<Change> changes;
};

// Compares two shaders' texts. Names that are only a SPIR-V id, such as %12 or _12, shift whenever
// code is compiled again, so those of `after` are renamed, one to one, to agree with `before`.
Comparison compare(const std::string& before, const std::string& after, Language language);

}  // namespace underpass::tools
