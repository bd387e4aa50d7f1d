#include "tools/replay/check_indices.h"

#include "common/vk/chain.h"
#include "tools/replay/recipe_reader.h"

namespace underpass::tools::replay {
namespace {

void checkIndex(uint32_t index, size_t count, const char* what, const std::string& place) {
  if (index >= count) {
    damaged(place, "names " + (what + (" " + std::to_string(index))) + ", and there are only " +
                       std::to_string(count));
  }
}

// For an array that is empty, or runs parallel to another.
void checkParallel(uint32_t count, uint32_t expected, const char* what, const std::string& place) {
  if (count != 0 && count != expected) {
    damaged(place, "has " + std::to_string(count) + " " + what + ", and should have " +
                       std::to_string(expected));
  }
}

template <class Info>
void checkRenderPass(const Info& info, const std::string& place) {
  if (info.subpassCount == 0) damaged(place, "has no subpass");
  auto checkReferences = [&](const auto* references, uint32_t count) {
    for (uint32_t i = 0; references && i < count; ++i) {
      if (references[i].attachment == VK_ATTACHMENT_UNUSED) continue;
      checkIndex(references[i].attachment, info.attachmentCount, "attachment", place);
    }
  };
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
    checkReferences(subpass.pInputAttachments, subpass.inputAttachmentCount);
    checkReferences(subpass.pColorAttachments, subpass.colorAttachmentCount);
    checkReferences(subpass.pResolveAttachments, subpass.colorAttachmentCount);
    checkReferences(subpass.pDepthStencilAttachment, 1);
    for (uint32_t i = 0; i < subpass.preserveAttachmentCount; ++i) {
      checkIndex(subpass.pPreserveAttachments[i], info.attachmentCount, "attachment", place);
    }
    if constexpr (std::is_same_v<Info, VkRenderPassCreateInfo2>) {
      if (const auto* resolve = find<VkSubpassDescriptionDepthStencilResolve>(subpass.pNext)) {
        checkReferences(resolve->pDepthStencilResolveAttachment, 1);
      }
      if (const auto* rate = find<VkFragmentShadingRateAttachmentInfoKHR>(subpass.pNext)) {
        checkReferences(rate->pFragmentShadingRateAttachment, 1);
      }
    }
  }
  for (const auto& dependency : std::span(info.pDependencies, info.dependencyCount)) {
    for (const uint32_t subpass : {dependency.srcSubpass, dependency.dstSubpass}) {
      if (subpass != VK_SUBPASS_EXTERNAL) checkIndex(subpass, info.subpassCount, "subpass", place);
    }
  }
  if (const auto* views = find<VkRenderPassMultiviewCreateInfo>(info.pNext)) {
    checkParallel(views->subpassCount, info.subpassCount, "view masks", place);
    checkParallel(views->dependencyCount, info.dependencyCount, "view offsets", place);
  }
}

void checkSetLayout(const VkDescriptorSetLayoutCreateInfo& info, const std::string& place) {
  if (const auto* flags = find<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext)) {
    checkParallel(flags->bindingCount, info.bindingCount, "binding flags", place);
  }
}

// Only descriptor heaps, which take the wider flags, let shaders do without a layout.
void requireLayout(VkPipelineLayout layout, const void* chain) {
  if (layout == VK_NULL_HANDLE && !find<VkPipelineCreateFlags2CreateInfoKHR>(chain)) {
    damaged("pipeline.layout", "is null");
  }
}

}  // namespace

void checkObjectIndices(const void* info, const std::string& place) {
  switch (static_cast<const VkBaseInStructure*>(info)->sType) {
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO:
      return checkRenderPass(*static_cast<const VkRenderPassCreateInfo*>(info), place);
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2:
      return checkRenderPass(*static_cast<const VkRenderPassCreateInfo2*>(info), place);
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
      return checkSetLayout(*static_cast<const VkDescriptorSetLayoutCreateInfo*>(info), place);
    default: return;
  }
}

void checkSpecialization(const VkSpecializationInfo* info, const std::string& place) {
  for (uint32_t i = 0; info && i < info->mapEntryCount; ++i) {
    const VkSpecializationMapEntry& entry = info->pMapEntries[i];
    if (entry.size > 0 &&
        (entry.offset > info->dataSize || entry.size > info->dataSize - entry.offset)) {
      damaged(place, "has constant " + std::to_string(entry.constantID) + " outside its data");
    }
  }
}

void checkPipelineIndices(const VkGraphicsPipelineCreateInfo& info, size_t subpassCount) {
  if (info.stageCount > 0) {
    if (!info.pStages) damaged("pipeline.pStages", "is null");
    requireLayout(info.layout, info.pNext);
  }
  if (info.renderPass != VK_NULL_HANDLE) {
    checkIndex(info.subpass, subpassCount, "subpass", "pipeline");
  }
  const auto* rendering = find<VkPipelineRenderingCreateInfo>(info.pNext);
  if (rendering && rendering->colorAttachmentCount > 0 && !rendering->pColorAttachmentFormats) {
    damaged("pipeline.pNext", "has no pColorAttachmentFormats");
  }
}

void checkPipelineIndices(const VkComputePipelineCreateInfo& info) {
  requireLayout(info.layout, info.pNext);
}

}  // namespace underpass::tools::replay
