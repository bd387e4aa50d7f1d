#pragma once

#include "layer/services/programs/program.h"
#include "layer/vk/vertex_formats.h"

namespace underpass::layer {

struct VertexAttribute {
  const Format& format;
  BoundBuffer buffer;
  uint32_t offset;
  uint32_t stride;
  std::optional<uint32_t> divisor;  // If it advances with the instance.

  // How many lie wholly in so many bytes of its buffer. Without a stride that is none, or all.
  uint32_t elementsIn(VkDeviceSize bytes) const {
    const VkDeviceSize end = VkDeviceSize{offset} + format.bytes;
    if (bytes < end) return 0;
    return static_cast<uint32_t>(
        stride == 0 ? UINT32_MAX : std::min<VkDeviceSize>((bytes - end) / stride + 1, UINT32_MAX));
  }
};

// Nothing if its binding is not described. Without a draw it has no buffer.
std::optional<VertexAttribute> attributeOf(const VertexInput& input,
                                           const VkVertexInputAttributeDescription2EXT& given,
                                           const Draw* draw);

}  // namespace underpass::layer
