#pragma once

#include "passes/core/stage.h"

// The way from a shader's words to a Stage, and back.
namespace underpass::passes {

// Keeps only the shader's entry point, and specializes it.
Stage loadStage(const Shader& shader);

// Completes the module after the last pass, and writes it.
std::vector<ir::Word> finishStage(const Stage& stage);
// The same, with its changes; nothing if there are none.
std::optional<LoweredShader> resultOf(const Stage& stage);

}  // namespace underpass::passes
