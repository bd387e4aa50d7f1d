#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/error.h"
#include "passes/state.h"

namespace underpass::layer {

// Our copy of a module: the application's dies with the call that gave it.
struct ShaderCode {
  std::vector<uint32_t> words;
  std::string hash;  // 16 hex digits of XXH3 over its bytes.
  bool needsLowering = false;
};

struct InspectedShader {
  std::shared_ptr<const ShaderCode> code;
  std::vector<uint32_t> standIn;  // What the driver gets in its place, if anything.
};

// An error's message names the shader.
ir::Result<InspectedShader> inspectShader(const VkShaderModuleCreateInfo& info,
                                          const passes::Target& target);

}  // namespace underpass::layer
