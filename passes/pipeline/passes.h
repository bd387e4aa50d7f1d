#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// So that a word can say which of them apply.
inline constexpr size_t kMaxPasses = 64;

// Every treatment and lowering, in the order in which they run.
std::span<const Pass> allPasses();

}  // namespace underpass::passes
