#pragma once

#include <vector>

#include "passes/core/stage.h"

namespace underpass::test {

// Makes a pipeline of these shaders: it orders them, keeps the first of each stage, and adds plain
// ones for the stages that Vulkan would demand. Any other than a classic stage stands alone.
std::vector<passes::Shader> withNeighbours(const std::vector<passes::Shader>& shaders,
                                           bool needsFragmentShader);

}  // namespace underpass::test
