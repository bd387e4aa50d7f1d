#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// With EarlyFragmentTests, a fragment has written depth and been counted before its shader can
// reject it. This removes the mode where nobody could tell, and otherwise keeps it. Returns why
// clipping may now be wrong, or an empty string.
std::string deferEarlyTests(const ir::EntryPoint& entry, std::optional<bool> alphaToCoverage);

}  // namespace underpass::passes
