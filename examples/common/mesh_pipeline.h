#pragma once

#include "examples/common/mesh.h"
#include "examples/common/target.h"
#include "tools/offscreen/device.h"

namespace underpass::examples {

// Draws parts of one mesh, two-sided and depth-tested. Shaders get the position at location 0, the
// normal at location 1, a uniform buffer at binding 0 and up to 128 bytes of push constants.
class MeshPipeline {
 public:
  struct Stage {
    VkShaderStageFlagBits kind;
    std::span<const uint32_t> code;
  };

  struct Program {
    std::vector<Stage> stages;
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    uint32_t patchSize = 0;  // If not 0, the topology is patches of this many points.
    VkPolygonMode polygonMode = VK_POLYGON_MODE_FILL;
    std::vector<VkViewport> viewports;     // If not just the whole target.
    VkImageView texture = VK_NULL_HANDLE;  // If it has one, shaders sample it at binding 1.
  };

  static Program program(std::span<const uint32_t> vertex, std::span<const uint32_t> fragment) {
    return {{{VK_SHADER_STAGE_VERTEX_BIT, vertex}, {VK_SHADER_STAGE_FRAGMENT_BIT, fragment}}};
  }

  static Program program(std::span<const uint32_t> vertex, std::span<const uint32_t> geometry,
                         std::span<const uint32_t> fragment) {
    return {{{VK_SHADER_STAGE_VERTEX_BIT, vertex},
             {VK_SHADER_STAGE_GEOMETRY_BIT, geometry},
             {VK_SHADER_STAGE_FRAGMENT_BIT, fragment}}};
  }

  static Program quadProgram(std::span<const uint32_t> vertex, std::span<const uint32_t> control,
                             std::span<const uint32_t> evaluation,
                             std::span<const uint32_t> fragment) {
    return {.stages = {{VK_SHADER_STAGE_VERTEX_BIT, vertex},
                       {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, control},
                       {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, evaluation},
                       {VK_SHADER_STAGE_FRAGMENT_BIT, fragment}},
            .patchSize = 4};
  }

  // `next` is the pNext of VkGraphicsPipelineCreateInfo.
  MeshPipeline(Device& device, const Target& target, const Program& program, const Mesh& mesh,
               std::span<const std::byte> uniforms, const void* next = nullptr);

  VkPipelineLayout layout() const { return layout_; }
  void bind(VkCommandBuffer commands) const;
  void draw(VkCommandBuffer commands, IndexRange range, std::span<const std::byte> pushConstants,
            uint32_t instance = 0) const;

 private:
  VkBuffer vertices_;
  VkBuffer indices_;
  VkDescriptorSet set_;
  VkPipelineLayout layout_;
  VkPipeline pipeline_;
};

// Makes the modules too, and destroys them. The caller owns the pipeline.
VkPipeline createPipeline(const Device& device, const Target& target,
                          const MeshPipeline::Program& program, VkPipelineLayout layout,
                          const void* next = nullptr);

template <typename T>
std::span<const std::byte> bytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace underpass::examples
