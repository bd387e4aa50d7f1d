#include "layer/vk/ignored_state.h"

#include "common/vk/chain.h"

namespace underpass::layer {
namespace {

template <class T>
void clearIf(bool isIgnored, T& member) {
  if (isIgnored) member = {};
}

Attachments renderingAttachments(const void* chain) {
  const auto* info = find<VkPipelineRenderingCreateInfo>(chain);
  if (!info) return {};
  auto isUsed = [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; };
  const std::span formats(info->pColorAttachmentFormats, info->colorAttachmentCount);
  return {info->colorAttachmentCount, std::ranges::any_of(formats, isUsed),
          isUsed(info->depthAttachmentFormat) || isUsed(info->stencilAttachmentFormat)};
}

}  // namespace

VkFlags64 pipelineFlags(VkPipelineCreateFlags flags, const void* chain) {
  const auto* wider = find<VkPipelineCreateFlags2CreateInfo>(chain);
  return wider ? wider->flags : flags;
}

VkGraphicsPipelineLibraryFlagsEXT describedParts(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* own = find<VkGraphicsPipelineLibraryCreateInfoEXT>(info.pNext)) return own->flags;
  const auto* linked = find<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  const bool isLibrary = pipelineFlags(info.flags, info.pNext) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  return isLibrary || (linked && linked->libraryCount > 0) ? 0 : kAllParts;
}

DescriptorData dataOf(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return DescriptorData::TexelBuffers;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return DescriptorData::Buffers;
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM: return DescriptorData::Images;
    default: return DescriptorData::Chained;
  }
}

IgnoredState::IgnoredState(const VkGraphicsPipelineCreateInfo& info, const Attachments& ofSubpass,
                           bool hasAdvancedBlending)
    : hasRenderPass_(info.renderPass != VK_NULL_HANDLE), hasAdvancedBlending_(hasAdvancedBlending) {
  if (info.pDynamicState) {
    dynamicStates_ = {info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount};
  }
  const VkFlags parts = describedParts(info);
  readsStages_ = parts & (kPreRasterizationPart | kFragmentShaderPart);
  for (uint32_t i = 0; readsStages_ && i < info.stageCount; ++i) stages_ |= info.pStages[i].stage;
  hasPreRasterization_ = parts & kPreRasterizationPart;
  if (hasPreRasterization_ && !isDynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)) {
    rasterizes_ = info.pRasterizationState && !info.pRasterizationState->rasterizerDiscardEnable;
  }
  hasVertexInput_ = (parts & kVertexInputPart) &&
                    (!hasPreRasterization_ || (stages_ & VK_SHADER_STAGE_VERTEX_BIT));
  shades_ = (parts & kFragmentShaderPart) && rasterizes_;
  outputs_ = (parts & kFragmentOutputPart) && rasterizes_;
  // A fragment shader library cannot know its attachments, and needs the depth and stencil state.
  attachments_ = hasRenderPass_ ? ofSubpass
                 : outputs_     ? renderingAttachments(info.pNext)
                                : Attachments{.depthStencil = true};
}

bool IgnoredState::isDynamic(VkDynamicState state) const {
  return std::ranges::count(dynamicStates_, state) > 0;
}

bool IgnoredState::clear(Arena&, VkWriteDescriptorSet& write) const {
  const DescriptorData data = dataOf(write.descriptorType);
  clearIf(data != DescriptorData::Images, write.pImageInfo);
  clearIf(data != DescriptorData::Buffers, write.pBufferInfo);
  clearIf(data != DescriptorData::TexelBuffers, write.pTexelBufferView);
  return true;
}

bool IgnoredState::clear(Arena&, VkDescriptorSetLayoutBinding& binding) const {
  clearIf(binding.descriptorType != VK_DESCRIPTOR_TYPE_SAMPLER &&
              binding.descriptorType != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          binding.pImmutableSamplers);
  return true;
}

// The data is often a struct, whose padding differs from run to run.
bool IgnoredState::clear(Arena& arena, VkSpecializationInfo& info) const {
  clearIf(info.mapEntryCount == 0, info.dataSize);
  const std::span data = arena.copy(std::vector<std::byte>(info.dataSize));
  for (const VkSpecializationMapEntry& entry : std::span(info.pMapEntries, info.mapEntryCount)) {
    if (entry.offset >= data.size()) continue;
    std::memcpy(&data[entry.offset], static_cast<const std::byte*>(info.pData) + entry.offset,
                std::min(entry.size, data.size() - entry.offset));
  }
  info.pData = data.data();
  return true;
}

// State that is needed may still be null, where all of it is dynamic.
bool IgnoredState::clear(Arena& arena, VkGraphicsPipelineCreateInfo& info) const {
  clearIf(!readsStages_, info.stageCount);
  clearIf(!hasVertexInput_ || isDynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT), info.pVertexInputState);
  clearIf(!hasVertexInput_, info.pInputAssemblyState);
  clearIf(!hasPreRasterization_ || !(stages_ & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT),
          info.pTessellationState);
  clearIf(!hasPreRasterization_ || !rasterizes_, info.pViewportState);
  clearIf(!hasPreRasterization_, info.pRasterizationState);
  clearIf(!shades_ && !outputs_, info.pMultisampleState);
  clearIf(!shades_ || !attachments_.depthStencil, info.pDepthStencilState);
  clearIf(!outputs_ || !attachments_.color, info.pColorBlendState);
  clearIf(!hasPreRasterization_ && !shades_ && !outputs_, info.renderPass);
  clearIf(info.renderPass == VK_NULL_HANDLE, info.subpass);
  // Versions of the specification differ on whether slots that are all unused need blend state. So
  // the application's is not read, and the driver gets one that writes nothing.
  if (outputs_ && !attachments_.color && attachments_.colorSlots > 0) {
    VkPipelineColorBlendStateCreateInfo blank{kStructureType<decltype(blank)>};
    useBlankAttachments(arena, blank);
    info.pColorBlendState = arena.copy(&blank, 1);
  }
  return true;
}

void IgnoredState::useBlankAttachments(Arena& arena,
                                       VkPipelineColorBlendStateCreateInfo& state) const {
  state.attachmentCount = attachments_.colorSlots;
  state.pAttachments =
      arena.copy(std::vector<VkPipelineColorBlendAttachmentState>(state.attachmentCount)).data();
}

bool IgnoredState::clear(Arena&, VkPipelineViewportStateCreateInfo& state) const {
  clearIf(isDynamic(VK_DYNAMIC_STATE_VIEWPORT) || isDynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT),
          state.pViewports);
  clearIf(isDynamic(VK_DYNAMIC_STATE_SCISSOR) || isDynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT),
          state.pScissors);
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineViewportWScalingStateCreateInfoNV& state) const {
  const bool mayScale =
      state.viewportWScalingEnable || isDynamic(VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_ENABLE_NV);
  clearIf(!mayScale || isDynamic(VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV), state.pViewportWScalings);
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineViewportExclusiveScissorStateCreateInfoNV& state) const {
  clearIf(isDynamic(VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV), state.pExclusiveScissors);
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineViewportShadingRateImageStateCreateInfoNV& state) const {
  clearIf(isDynamic(VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV), state.pShadingRatePalettes);
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineViewportSwizzleStateCreateInfoNV&) const {
  return !isDynamic(VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV);
}

bool IgnoredState::clear(Arena&, VkPipelineViewportCoarseSampleOrderStateCreateInfoNV&) const {
  return !isDynamic(VK_DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV);
}

bool IgnoredState::clear(Arena&, VkPipelineViewportDepthClampControlCreateInfoEXT& state) const {
  clearIf(state.depthClampMode != VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT,
          state.pDepthClampRange);
  return !isDynamic(VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT);
}

bool IgnoredState::clear(Arena&, VkPipelineDiscardRectangleStateCreateInfoEXT& state) const {
  clearIf(isDynamic(VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT), state.pDiscardRectangles);
  return hasPreRasterization_;
}

bool IgnoredState::clear(Arena&, VkPipelineMultisampleStateCreateInfo& state) const {
  clearIf(isDynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT), state.pSampleMask);
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineSampleLocationsStateCreateInfoEXT& state) const {
  const bool mayMove =
      state.sampleLocationsEnable || isDynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT);
  if (!mayMove || isDynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT)) {
    state.sampleLocationsInfo = {.sType = VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT,
                                 .sampleLocationsPerPixel = VK_SAMPLE_COUNT_1_BIT};
  }
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineCoverageModulationStateCreateInfoNV& state) const {
  const bool mayUseTable = state.coverageModulationTableEnable ||
                           isDynamic(VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_ENABLE_NV);
  clearIf(!mayUseTable || isDynamic(VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV),
          state.pCoverageModulationTable);
  return true;
}

// Not null, as older drivers and validation layers read the array all the same.
bool IgnoredState::clear(Arena& arena, VkPipelineColorBlendStateCreateInfo& state) const {
  if (isDynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
      isDynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
      isDynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT) &&
      (!hasAdvancedBlending_ || isDynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT))) {
    useBlankAttachments(arena, state);
  }
  return true;
}

bool IgnoredState::clear(Arena&, VkPipelineColorWriteCreateInfoEXT&) const {
  return !isDynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
}

bool IgnoredState::clear(Arena&, VkPipelineRenderingCreateInfo& info) const {
  if (!outputs_) info = {info.sType, info.pNext, info.viewMask};
  return !hasRenderPass_;
}

}  // namespace underpass::layer
