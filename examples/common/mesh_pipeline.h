#pragma once

#include "examples/common/device.h"
#include "examples/common/mesh.h"
#include "examples/common/target.h"

namespace underpass::examples {

// Draws parts of one mesh, two-sided and depth-tested. Shaders get the position at location 0, the
// normal at location 1, a uniform buffer at binding 0 and up to 128 bytes of push constants.
class MeshPipeline {
 public:
  struct Shaders {
    std::span<const uint32_t> vertex;
    std::span<const uint32_t> fragment;
  };

  // `next` is the pNext of VkGraphicsPipelineCreateInfo.
  MeshPipeline(Device& device, const Target& target, const Shaders& shaders, const Mesh& mesh,
               std::span<const std::byte> uniforms, const void* next = nullptr);

  void bind(VkCommandBuffer commands) const;
  void draw(VkCommandBuffer commands, IndexRange range,
            std::span<const std::byte> pushConstants) const;

 private:
  VkBuffer vertices_;
  VkBuffer indices_;
  VkDescriptorSet set_;
  VkPipelineLayout layout_;
  VkPipeline pipeline_;
};

template <typename T>
std::span<const std::byte> bytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace underpass::examples
