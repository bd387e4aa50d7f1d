#pragma once

#include "tools/inspect/shader.h"

namespace underpass::tools {

struct GlslEntryPoint {
  std::string name;
  std::string text;
};

// Vulkan GLSL from SPIRV-Cross, for each entry point that the shader chooses.
std::vector<GlslEntryPoint> decompile(const ShaderCode& shader);

}  // namespace underpass::tools
