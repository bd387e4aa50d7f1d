#include "layer/recipe/ignored_state.h"

#include <algorithm>
#include <cstring>

#include "layer/pipeline/describe.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {
namespace {

// A replay has no base pipeline, and is there to compile.
constexpr VkFlags kNotReplayed = VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                                 VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                                 VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;

constexpr VkFlags kVertexInput = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr VkFlags kPreRasterization =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr VkFlags kFragmentShader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr VkFlags kFragmentOutput = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

template <class T>
T& as(void* copy) {
  return *static_cast<T*>(copy);
}

template <class T>
void clearIf(bool isIgnored, T& member) {
  if (isIgnored) member = {};
}

Attachments renderingAttachments(const void* chain) {
  const auto* info = findInChain<VkPipelineRenderingCreateInfo>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (!info) return {};
  auto isUsed = [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; };
  const std::span formats(info->pColorAttachmentFormats, info->colorAttachmentCount);
  return {info->colorAttachmentCount, std::ranges::any_of(formats, isUsed),
          isUsed(info->depthAttachmentFormat) || isUsed(info->stencilAttachmentFormat)};
}

}  // namespace

IgnoredState::IgnoredState(const VkGraphicsPipelineCreateInfo& info, const Attachments& ofSubpass,
                           bool hasAdvancedBlending)
    : hasRenderPass_(info.renderPass != VK_NULL_HANDLE), hasAdvancedBlending_(hasAdvancedBlending) {
  if (info.pDynamicState) {
    dynamicStates_ = {info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount};
  }
  findParts(info);
  if (hasRenderPass_) {
    attachments_ = ofSubpass;
  } else if (hasFragmentOutput_) {
    attachments_ = renderingAttachments(info.pNext);
  } else {
    attachments_.depthStencil =
        true;  // A fragment shader library cannot know, and needs the state.
  }
}

void IgnoredState::findParts(const VkGraphicsPipelineCreateInfo& info) {
  const VkFlags parts = describedParts(info);
  readsStages_ = parts & (kPreRasterization | kFragmentShader);
  for (uint32_t i = 0; readsStages_ && i < info.stageCount; ++i) stages_ |= info.pStages[i].stage;
  hasPreRasterization_ = parts & kPreRasterization;
  if (hasPreRasterization_ && !isDynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)) {
    rasterizes_ = info.pRasterizationState && !info.pRasterizationState->rasterizerDiscardEnable;
  }
  hasVertexInput_ =
      (parts & kVertexInput) && (!hasPreRasterization_ || (stages_ & VK_SHADER_STAGE_VERTEX_BIT));
  hasFragmentShader_ = (parts & kFragmentShader) && rasterizes_;
  hasFragmentOutput_ = (parts & kFragmentOutput) && rasterizes_;
}

bool IgnoredState::isDynamic(VkDynamicState state) const {
  return std::ranges::find(dynamicStates_, state) != dynamicStates_.end();
}

bool IgnoredState::clear(const recipe::Struct& type, void* copy) {
  const std::string_view name = type.name;
  if (name == "VkDescriptorSetLayoutBinding") {
    auto& binding = as<VkDescriptorSetLayoutBinding>(copy);
    clearIf(binding.descriptorType != VK_DESCRIPTOR_TYPE_SAMPLER &&
                binding.descriptorType != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
            binding.pImmutableSamplers);
  } else if (name == "VkSpecializationInfo") {
    clearUnmappedBytes(as<VkSpecializationInfo>(copy));
  } else if (type.structureType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
    clearPipeline(as<VkGraphicsPipelineCreateInfo>(copy));
  } else if (type.structureType == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO) {
    as<VkComputePipelineCreateInfo>(copy).flags &= ~kNotReplayed;
  } else if (type.structureType == VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR) {
    as<VkPipelineCreateFlags2CreateInfoKHR>(copy).flags &= ~VkFlags64{kNotReplayed};
  }
  return clearViewportState(type.structureType, copy) &&
         clearFragmentState(type.structureType, copy) &&
         clearRenderingState(type.structureType, copy);
}

// State that is needed may still be null, where all of it is dynamic.
void IgnoredState::clearPipeline(VkGraphicsPipelineCreateInfo& info) {
  const bool hasFragments = hasFragmentShader_ || hasFragmentOutput_;
  info.flags &= ~kNotReplayed;
  clearIf(!readsStages_, info.stageCount);
  clearIf(!hasVertexInput_ || isDynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT), info.pVertexInputState);
  clearIf(!hasVertexInput_, info.pInputAssemblyState);
  clearIf(!hasPreRasterization_ || !(stages_ & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT),
          info.pTessellationState);
  clearIf(!hasPreRasterization_ || !rasterizes_, info.pViewportState);
  clearIf(!hasPreRasterization_, info.pRasterizationState);
  clearIf(!hasFragments, info.pMultisampleState);
  clearIf(!hasFragmentShader_ || !attachments_.depthStencil, info.pDepthStencilState);
  clearIf(!hasFragmentOutput_ || !attachments_.color, info.pColorBlendState);
  clearIf(!hasPreRasterization_ && !hasFragments, info.renderPass);
  clearIf(info.renderPass == VK_NULL_HANDLE, info.subpass);

  // Versions of the specification differ on whether slots that are all unused need blend state. So
  // the application's is not read, and the driver gets one that writes nothing.
  if (hasFragmentOutput_ && !attachments_.color && attachments_.colorSlots > 0) {
    blankBlending_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO};
    useBlankAttachments(blankBlending_);
    info.pColorBlendState = &blankBlending_;
  }
}

void IgnoredState::useBlankAttachments(VkPipelineColorBlendStateCreateInfo& state) {
  blankAttachments_.resize(attachments_.colorSlots);
  state.attachmentCount = attachments_.colorSlots;
  state.pAttachments = blankAttachments_.data();
}

// The data is often a struct, whose padding differs from run to run.
void IgnoredState::clearUnmappedBytes(VkSpecializationInfo& info) {
  clearIf(info.mapEntryCount == 0, info.dataSize);
  std::vector<std::byte>& data = specializations_.emplace_back(info.dataSize);
  for (const VkSpecializationMapEntry& entry : std::span(info.pMapEntries, info.mapEntryCount)) {
    if (entry.offset >= data.size()) continue;
    std::memcpy(&data[entry.offset], static_cast<const std::byte*>(info.pData) + entry.offset,
                std::min(entry.size, data.size() - entry.offset));
  }
  info.pData = data.data();
}

bool IgnoredState::clearViewportState(VkStructureType type, void* copy) const {
  switch (type) {
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO: {
      auto& state = as<VkPipelineViewportStateCreateInfo>(copy);
      clearIf(
          isDynamic(VK_DYNAMIC_STATE_VIEWPORT) || isDynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT),
          state.pViewports);
      clearIf(isDynamic(VK_DYNAMIC_STATE_SCISSOR) || isDynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT),
              state.pScissors);
      return true;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_W_SCALING_STATE_CREATE_INFO_NV: {
      auto& state = as<VkPipelineViewportWScalingStateCreateInfoNV>(copy);
      const bool mayScale =
          state.viewportWScalingEnable || isDynamic(VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_ENABLE_NV);
      clearIf(!mayScale || isDynamic(VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV),
              state.pViewportWScalings);
      return true;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV:
      clearIf(isDynamic(VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV),
              as<VkPipelineViewportExclusiveScissorStateCreateInfoNV>(copy).pExclusiveScissors);
      return true;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV:
      clearIf(isDynamic(VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV),
              as<VkPipelineViewportShadingRateImageStateCreateInfoNV>(copy).pShadingRatePalettes);
      return true;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV:
      return !isDynamic(VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_COARSE_SAMPLE_ORDER_STATE_CREATE_INFO_NV:
      return !isDynamic(VK_DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV);
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT:
      clearIf(isDynamic(VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT),
              as<VkPipelineDiscardRectangleStateCreateInfoEXT>(copy).pDiscardRectangles);
      return hasPreRasterization_;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT: {
      auto& state = as<VkPipelineViewportDepthClampControlCreateInfoEXT>(copy);
      clearIf(state.depthClampMode != VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT,
              state.pDepthClampRange);
      return !isDynamic(VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT);
    }
    default: return true;
  }
}

bool IgnoredState::clearFragmentState(VkStructureType type, void* copy) {
  switch (type) {
    case VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO:
      clearIf(isDynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT),
              as<VkPipelineMultisampleStateCreateInfo>(copy).pSampleMask);
      return true;
    case VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT: {
      auto& state = as<VkPipelineSampleLocationsStateCreateInfoEXT>(copy);
      const bool mayMove =
          state.sampleLocationsEnable || isDynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT);
      if (!mayMove || isDynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT)) {
        state.sampleLocationsInfo = {.sType = VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT,
                                     .sampleLocationsPerPixel = VK_SAMPLE_COUNT_1_BIT};
      }
      return true;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_MODULATION_STATE_CREATE_INFO_NV: {
      auto& state = as<VkPipelineCoverageModulationStateCreateInfoNV>(copy);
      const bool mayUseTable = state.coverageModulationTableEnable ||
                               isDynamic(VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_ENABLE_NV);
      clearIf(!mayUseTable || isDynamic(VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV),
              state.pCoverageModulationTable);
      return true;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO:
      // Not null, as older drivers and validation layers read the array all the same.
      if (isDynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
          isDynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
          isDynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT) &&
          (!hasAdvancedBlending_ || isDynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT))) {
        useBlankAttachments(as<VkPipelineColorBlendStateCreateInfo>(copy));
      }
      return true;
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT:
      return !isDynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
    default: return true;
  }
}

bool IgnoredState::clearRenderingState(VkStructureType type, void* copy) const {
  switch (type) {
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: {
      auto& info = as<VkPipelineRenderingCreateInfo>(copy);
      if (!hasFragmentOutput_) info = {.sType = type, .viewMask = info.viewMask};
      return !hasRenderPass_;
    }
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO_KHR:
      return !hasRenderPass_ && hasFragmentShader_;
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR:
#ifdef VK_EXT_custom_resolve
    case VK_STRUCTURE_TYPE_CUSTOM_RESOLVE_CREATE_INFO_EXT:
#endif
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD:
      return !hasRenderPass_ && hasFragmentOutput_;
    default: return true;
  }
}

}  // namespace underpass::layer
