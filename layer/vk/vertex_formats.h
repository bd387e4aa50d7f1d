#pragma once

#include <vulkan/vulkan_core.h>

#include "passes/core/fetch_state.h"

namespace underpass::layer {

struct Format {
  VkFormat format;
  uint32_t bytes;
  passes::NumberKind kind;
  std::array<passes::BitField, 4> fields;
};

// Null for one that it cannot decode, which no driver is known to offer for vertices.
const Format* findFormat(VkFormat format);
// For a format of any kind.
bool hasAlpha(VkFormat format);

}  // namespace underpass::layer
