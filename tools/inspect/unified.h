#pragma once

#include "tools/inspect/comparison.h"

namespace underpass::tools {

// What `diff -U CONTEXT` prints below the two file names.
std::string unifiedHunks(const Comparison& comparison, size_t context, bool colour);

}  // namespace underpass::tools
