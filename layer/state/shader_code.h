#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

#include "ir/error.h"

namespace underpass::layer {

struct Device;

inline constexpr size_t kHashDigits = 16;
// XXH3, in hexadecimal. Users keep files that are named by it.
std::string hashOf(std::string_view bytes);
// "vert", "frag" and so on, as in those files' names.
std::string_view suffixOf(spv::ExecutionModel stage);

// Our copy of a module: the application's dies with the call that gave it.
struct ShaderCode {
  std::vector<uint32_t> words;
  std::string hash;
  std::vector<spv::ExecutionModel> stages;
  bool needsLowering = false;
  bool mayCapture = false;
};

struct InspectedShader {
  std::shared_ptr<const ShaderCode> code;
  std::vector<uint32_t> standIn;  // What the driver gets in its place, if anything.

  void standInFor(VkShaderModuleCreateInfo& info) const {
    if (standIn.empty()) return;
    info.codeSize = standIn.size() * sizeof(uint32_t);
    info.pCode = standIn.data();
  }
};

// Also dumps it. An error's message names the shader.
ir::Result<InspectedShader> inspectShader(const Device& device,
                                          const VkShaderModuleCreateInfo& info);

}  // namespace underpass::layer
