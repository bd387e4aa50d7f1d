#pragma once

#include <deque>

#include "tests/support/device.h"
#include "tests/support/scene.h"

namespace underpass::test {

constexpr VkFormat kColorFormat = VK_FORMAT_R32G32B32A32_SFLOAT;
constexpr VkFormat kDepthFormat = VK_FORMAT_D32_SFLOAT;

// The descriptor bindings that scenes use, then those for reading a picture back.
enum Binding : uint8_t {
  kStorageBinding,
  kTextureBinding,
  kColorBinding,
  kDepthBinding,
  kSamplesBinding
};

// What the pipelines of a scene have in common. Attachments stay in the general layout.
struct Target {
  explicit Target(Objects& objects, const Scene& scene = {});

  VkSampleCountFlagBits samples;
  bool colorAttachment;
  VkRenderPass renderPass{};
  VkDescriptorSetLayout setLayout{};
  VkPipelineLayout layout{};
};

// The create info for a draw, with its modules and all else that it points to.
class PipelineInfo {
 public:
  PipelineInfo(Device& device, const Target& target, const Draw& draw);

  VkGraphicsPipelineCreateInfo info{};

 private:
  struct StageData {
    Shader shader;
    VkShaderModuleCreateInfo module{};
    std::vector<VkSpecializationMapEntry> entries;
    VkSpecializationInfo specialization{};
  };

  void addStage(const Shader& shader, bool inlineModule);
  void setGeometryState(const Draw& draw);
  void setFragmentState(const Target& target, const Draw& draw);
  bool isDynamic(VkDynamicState state) const;

  Objects modules_;
  std::deque<StageData> stageData_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  std::vector<VkDynamicState> dynamicStates_;
  VkPipelineInputAssemblyStateCreateInfo assembly_{};
  VkPipelineTessellationStateCreateInfo tessellation_{};
  VkPipelineRasterizationStateCreateInfo rasterization_{};
  VkPipelineMultisampleStateCreateInfo multisample_{};
  VkPipelineDepthStencilStateCreateInfo depth_{};
  VkPipelineColorBlendAttachmentState attachment_{};
  VkPipelineColorBlendStateCreateInfo blend_{};
  VkPipelineDynamicStateCreateInfo dynamic_{};
};

// Sets dynamically what other pipelines have fixed.
void setVertexInput(VkDevice device, VkCommandBuffer commands, uint32_t bindingNumber = 0);

// The Vulkan bit of a stage.
inline VkShaderStageFlagBits stageBit(Stage stage) {
  return static_cast<VkShaderStageFlagBits>(1 << static_cast<int>(stage));
}

// The code that the driver got for a stage; empty if it got no such stage.
Spirv codeOf(const ReceivedPipeline& pipeline, Stage stage);

}  // namespace underpass::test
