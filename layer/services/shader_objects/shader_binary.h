#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace underpass::layer {

// What applications get as a shader object's binary.
struct ShaderBinary {
  std::vector<uint32_t> code;
  std::string entryPoint;
  std::vector<VkSpecializationMapEntry> constants;
  std::vector<char> constantData;

  static std::string write(std::span<const uint32_t> code,
                           const VkPipelineShaderStageCreateInfo& stage);
  // Nothing if it is not ours, or is damaged.
  static std::optional<ShaderBinary> read(std::string_view bytes);
};

}  // namespace underpass::layer
