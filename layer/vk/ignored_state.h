#pragma once

#include <vulkan/vulkan_core.h>

#include <span>

#include "layer/vk/arena.h"

namespace underpass::layer {

inline constexpr VkFlags kVertexInputPart =
    VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr VkFlags kPreRasterizationPart =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr VkFlags kFragmentShaderPart = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr VkFlags kFragmentOutputPart =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
inline constexpr VkFlags kAllParts =
    kVertexInputPart | kPreRasterizationPart | kFragmentShaderPart | kFragmentOutputPart;

// From flags2 if the chain has that, else from `flags`.
VkFlags64 pipelineFlags(VkPipelineCreateFlags flags, const void* chain);
// The parts of a pipeline that the create info itself describes, as opposed to its libraries.
VkGraphicsPipelineLibraryFlagsEXT describedParts(const VkGraphicsPipelineCreateInfo& info);

// Which of a VkWriteDescriptorSet's pointers a type uses.
enum class DescriptorData { Images, Buffers, TexelBuffers, Chained };
DescriptorData dataOf(VkDescriptorType type);

// What a subpass, or dynamic rendering, draws to.
struct Attachments {
  uint32_t colorSlots = 0;  // Unused ones too.
  bool color = false;
  bool depthStencil = false;
};

// The only code that knows which pointers Vulkan ignores. Those may be garbage, so the copier has
// it clear them in each struct before it follows any.
class IgnoredState {
 public:
  // For anything but a graphics pipeline.
  IgnoredState() = default;
  IgnoredState(const VkGraphicsPipelineCreateInfo& info, const Attachments& ofSubpass,
               bool hasAdvancedBlending);

  // False if the whole struct is ignored, which only happens in a chain.
  template <class T>
  bool clear(Arena&, T&) const {
    return true;
  }
  bool clear(Arena&, VkWriteDescriptorSet&) const;
  bool clear(Arena&, VkDescriptorSetLayoutBinding&) const;
  bool clear(Arena&, VkSpecializationInfo&) const;
  bool clear(Arena&, VkGraphicsPipelineCreateInfo&) const;
  bool clear(Arena&, VkPipelineViewportStateCreateInfo&) const;
  bool clear(Arena&, VkPipelineViewportWScalingStateCreateInfoNV&) const;
  bool clear(Arena&, VkPipelineViewportExclusiveScissorStateCreateInfoNV&) const;
  bool clear(Arena&, VkPipelineViewportShadingRateImageStateCreateInfoNV&) const;
  bool clear(Arena&, VkPipelineViewportSwizzleStateCreateInfoNV&) const;
  bool clear(Arena&, VkPipelineViewportCoarseSampleOrderStateCreateInfoNV&) const;
  bool clear(Arena&, VkPipelineViewportDepthClampControlCreateInfoEXT&) const;
  bool clear(Arena&, VkPipelineDiscardRectangleStateCreateInfoEXT&) const;
  bool clear(Arena&, VkPipelineMultisampleStateCreateInfo&) const;
  bool clear(Arena&, VkPipelineSampleLocationsStateCreateInfoEXT&) const;
  bool clear(Arena&, VkPipelineCoverageModulationStateCreateInfoNV&) const;
  bool clear(Arena&, VkPipelineColorBlendStateCreateInfo&) const;
  bool clear(Arena&, VkPipelineColorWriteCreateInfoEXT&) const;
  bool clear(Arena&, VkPipelineRenderingCreateInfo&) const;
  bool clear(Arena&, VkRenderingInputAttachmentIndexInfo&) const { return readsAsDynamic(shades_); }
  bool clear(Arena&, VkRenderingAttachmentLocationInfo&) const { return readsAsDynamic(outputs_); }
  bool clear(Arena&, VkAttachmentSampleCountInfoAMD&) const { return readsAsDynamic(outputs_); }
#ifdef VK_EXT_custom_resolve
  bool clear(Arena&, VkCustomResolveCreateInfoEXT&) const { return readsAsDynamic(outputs_); }
#endif

 private:
  bool isDynamic(VkDynamicState state) const;
  // For structs of dynamic rendering, which one part of a pipeline reads.
  bool readsAsDynamic(bool hasPart) const { return hasPart && !hasRenderPass_; }
  void useBlankAttachments(Arena& arena, VkPipelineColorBlendStateCreateInfo& state) const;

  std::span<const VkDynamicState> dynamicStates_;
  VkShaderStageFlags stages_ = 0;
  bool readsStages_ = true;
  bool hasVertexInput_ = true;
  bool hasPreRasterization_ = true;
  bool rasterizes_ = true;
  bool shades_ = true;   // It has the fragment shader's part, and rasterizes.
  bool outputs_ = true;  // The same for the fragment output's.
  bool hasRenderPass_ = false;
  bool hasAdvancedBlending_ = false;
  Attachments attachments_;
};

}  // namespace underpass::layer
