#pragma once

#include <deque>
#include <vector>

#include "layer/recipe/schema.h"

namespace underpass::layer {

// What a subpass, or dynamic rendering, draws to.
struct Attachments {
  uint32_t colorSlots = 0;  // Unused ones too.
  bool color = false;
  bool depthStencil = false;
};

// Knows what Vulkan ignores in a create info, and so may be garbage; and what must not be replayed.
class IgnoredState {
 public:
  // For anything but a graphics pipeline.
  IgnoredState() = default;
  IgnoredState(const VkGraphicsPipelineCreateInfo& info, const Attachments& ofSubpass,
               bool hasAdvancedBlending);

  // Clears such members in a shallow copy of a struct. False if the whole of it is ignored, which
  // only happens in a chain. The copy may then point into this object.
  bool clear(const recipe::Struct& type, void* copy);

 private:
  bool isDynamic(VkDynamicState state) const;
  void findParts(const VkGraphicsPipelineCreateInfo& info);
  void clearPipeline(VkGraphicsPipelineCreateInfo& info);
  void useBlankAttachments(VkPipelineColorBlendStateCreateInfo& state);
  void clearUnmappedBytes(VkSpecializationInfo& info);
  bool clearViewportState(VkStructureType type, void* copy) const;
  bool clearFragmentState(VkStructureType type, void* copy);
  bool clearRenderingState(VkStructureType type, void* copy) const;

  std::span<const VkDynamicState> dynamicStates_;
  VkShaderStageFlags stages_ = 0;
  bool readsStages_ = false;
  bool hasVertexInput_ = false;
  bool hasPreRasterization_ = false;
  bool hasFragmentShader_ = false;
  bool hasFragmentOutput_ = false;
  bool rasterizes_ = true;
  bool hasRenderPass_ = false;
  bool hasAdvancedBlending_ = false;
  Attachments attachments_;

  std::vector<VkPipelineColorBlendAttachmentState> blankAttachments_;
  VkPipelineColorBlendStateCreateInfo blankBlending_{};
  std::deque<std::vector<std::byte>> specializations_;
};

}  // namespace underpass::layer
