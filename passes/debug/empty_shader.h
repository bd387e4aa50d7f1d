#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: an isolated entry point of any stage.
// Does: removes its code. A fragment shader then discards, and a task shader starts no mesh shader.
// Leaves: its inputs, outputs and modes, so that it still fits its pipeline.
bool emptyShader(const ir::EntryPoint& entry);

// The same, for a shader that only holds a place in a pipeline library or a shader object.
Pass placeholderPass();
inline constexpr std::string_view kPlaceholderPass = "placeholder";

}  // namespace underpass::passes
