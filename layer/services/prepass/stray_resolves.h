#pragma once

#include "layer/core/command_buffer.h"

// Each part of a split render pass object goes through all its subpasses, and even an empty one
// resolves. Where that would spoil what another subpass makes, it resolves into a spare attachment.
namespace underpass::layer {

// Null if it has none.
inline const VkAttachmentReference* depthResolveOf(const VkSubpassDescription&) { return nullptr; }
inline const VkAttachmentReference2* depthResolveOf(const VkSubpassDescription2& subpass) {
  const auto* resolve = find<VkSubpassDescriptionDepthStencilResolve>(subpass.pNext);
  return resolve ? resolve->pDepthStencilResolveAttachment : nullptr;
}

// Adds the spares for the subpasses outside [first, last], and returns their formats. `info` is a
// deep copy that `copier` owns.
std::vector<VkFormat> divertResolves(Copier& copier, VkRenderPassCreateInfo& info, uint32_t first,
                                     uint32_t last);
std::vector<VkFormat> divertResolves(Copier& copier, VkRenderPassCreateInfo2& info, uint32_t first,
                                     uint32_t last);

// For a framebuffer's spare with this number. It lasts until the next recording. Throws
// DriverFailure.
VkImageView spareAttachment(CommandBuffer& buffer, size_t number, VkFormat format, VkExtent2D size,
                            uint32_t layers);

}  // namespace underpass::layer
