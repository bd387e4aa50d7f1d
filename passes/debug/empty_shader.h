#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

inline constexpr std::string_view kPlaceholderPass = "placeholder";

// Makes an isolated entry point of any stage do nothing, and removes its code. Its inputs, outputs
// and modes stay, so that it still fits its pipeline.
bool emptyShader(const ir::EntryPoint& entry);

}  // namespace underpass::passes
