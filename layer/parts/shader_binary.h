#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

// What applications get as a shader object's binary. The driver's own would be of a placeholder, or
// right only under one set of settings, so ours holds the application's SPIR-V.
namespace underpass::layer {

inline constexpr char kShaderBinaryId[VK_UUID_SIZE + 1] = "Underpass SPIR-V";
inline constexpr uint32_t kShaderBinaryVersion = 1;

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
