#pragma once

#include <vulkan/vulkan_core.h>

#include <array>

namespace underpass::layer {

// How the assembling kernel decodes a format: see Attribute in the contract.
struct Format {
  VkFormat format;
  uint32_t bytes;
  uint32_t kind;
  std::array<uint32_t, 4> fields;

  bool isWide() const { return fields[0] >> 16 == 64; }
};

// Null for one that it cannot decode, which no driver is known to offer for vertices.
const Format* findFormat(VkFormat format);

}  // namespace underpass::layer
