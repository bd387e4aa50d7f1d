#include "layer/services/held_passes/suspended_pass.h"

namespace underpass::layer {

bool isReadOnly(VkImageLayout layout, VkImageAspectFlagBits aspect) {
  switch (layout) {
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL: return true;
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL:
      return aspect == VK_IMAGE_ASPECT_DEPTH_BIT;
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL:
      return aspect == VK_IMAGE_ASPECT_STENCIL_BIT;
    default: return false;
  }
}

// Resolves stay: the last part's overwrites the others', and some attachments must have one.
bool makeWholePass(VkRenderingInfo& info) {
  const bool resumes = info.flags & VK_RENDERING_RESUMING_BIT;
  const bool suspends = info.flags & VK_RENDERING_SUSPENDING_BIT;
  info.flags &= ~kPartFlags;
  bool waits = resumes;
  auto adapt = [&](const VkRenderingAttachmentInfo* ownCopy, VkImageAspectFlagBits aspect) {
    auto* attachment = const_cast<VkRenderingAttachmentInfo*>(ownCopy);
    if (!attachment || attachment->imageView == VK_NULL_HANDLE) return;
    if (resumes) attachment->loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    if (!suspends) return;
    if (attachment->storeOp == VK_ATTACHMENT_STORE_OP_NONE) {
      if (isReadOnly(attachment->imageLayout, aspect)) return;
      // The application may have ordered no write here, and what it leaves alone must survive.
      waits = true;
      if (attachment->loadOp == VK_ATTACHMENT_LOAD_OP_NONE) {
        attachment->loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
      }
    }
    attachment->storeOp = VK_ATTACHMENT_STORE_OP_STORE;
  };
  for (uint32_t i = 0; i < info.colorAttachmentCount; ++i) {
    adapt(&info.pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT);
  }
  adapt(info.pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
  adapt(info.pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
  return waits;
}

}  // namespace underpass::layer
