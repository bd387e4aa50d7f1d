#include "layer/services/prepass/stray_resolves.h"

#include "layer/services/memory/gpu_buffer.h"

namespace underpass::layer {
namespace {

// Calls `visit(source, target)`, with references to attachments. A source may have no target.
template <class Subpass, class Visit>
void forEachOutput(const Subpass& it, const Visit& visit) {
  for (uint32_t i = 0; i < it.colorAttachmentCount; ++i) {
    visit(it.pColorAttachments[i], it.pResolveAttachments ? &it.pResolveAttachments[i] : nullptr);
  }
  if (it.pDepthStencilAttachment) visit(*it.pDepthStencilAttachment, depthResolveOf(it));
}

template <class Info>
std::vector<VkFormat> divert(Copier& copier, Info& info, uint32_t first, uint32_t last) {
  const std::span subpasses(info.pSubpasses, info.subpassCount);
  std::map<uint32_t, uint32_t> writers, firstReaders;  // By attachment.
  for (uint32_t i = 0; i < subpasses.size(); ++i) {
    forEachOutput(subpasses[i], [&](const auto& source, const auto* target) {
      ++writers[source.attachment];
      if (target) ++writers[target->attachment];
    });
    for (const auto& it :
         std::span(subpasses[i].pInputAttachments, subpasses[i].inputAttachmentCount)) {
      firstReaders.emplace(it.attachment, i);
    }
  }
  std::vector attachments(info.pAttachments, info.pAttachments + info.attachmentCount);
  std::vector<VkFormat> formats;
  for (uint32_t i = 0; i < subpasses.size(); ++i) {
    if (i >= first && i <= last) continue;
    forEachOutput(
        subpasses[i], [&]<class Reference>(const Reference& source, const Reference* target) {
          if (!target || target->attachment == VK_ATTACHMENT_UNUSED) return;
          const bool isReadBefore = firstReaders.emplace(target->attachment, i).first->second < i;
          if (writers[source.attachment] + writers[target->attachment] == 2 && !isReadBefore)
            return;
          auto spare = attachments[target->attachment];

          spare.loadOp = spare.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
          spare.initialLayout = VK_IMAGE_LAYOUT_UNDEFINED;
          spare.finalLayout = VK_IMAGE_LAYOUT_GENERAL;
          if constexpr (requires { spare.pNext; }) spare.pNext = nullptr;
          const_cast<Reference*>(target)->attachment = static_cast<uint32_t>(attachments.size());
          formats.push_back(attachments.emplace_back(spare).format);
        });
  }
  info.attachmentCount = static_cast<uint32_t>(attachments.size());
  info.pAttachments = copier.copy(attachments).data();
  return formats;
}

VkImageAspectFlags aspectOf(VkFormat format) {
  if (format == VK_FORMAT_S8_UINT) return VK_IMAGE_ASPECT_STENCIL_BIT;
  const bool isDepth = format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
  return isDepth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

}  // namespace

std::vector<VkFormat> divertResolves(Copier& copier, VkRenderPassCreateInfo& info, uint32_t first,
                                     uint32_t last) {
  return divert(copier, info, first, last);
}

std::vector<VkFormat> divertResolves(Copier& copier, VkRenderPassCreateInfo2& info, uint32_t first,
                                     uint32_t last) {
  return divert(copier, info, first, last);
}

VkImageView spareAttachment(CommandBuffer& buffer, size_t number, VkFormat format, VkExtent2D size,
                            uint32_t layers) {
  using Spares = std::map<std::tuple<size_t, VkFormat, uint32_t, uint32_t, uint32_t>, VkImageView>;
  VkImageView& known =
      buffer.recordingData.get<Spares>()[{number, format, size.width, size.height, layers}];
  if (known != VK_NULL_HANDLE) return known;
  const Device& device = buffer.device;
  const VkImageAspectFlags aspect = aspectOf(format);
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {size.width, size.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = layers,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = aspect == VK_IMAGE_ASPECT_COLOR_BIT
                                            ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                            : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
  VkImage image = VK_NULL_HANDLE;
  require(device.driver.CreateImage(device.handle, &info, nullptr, &image));
  buffer.keep(device.destroyer(device.driver.DestroyImage, image));
  buffer.keep(allocateFor(device, image));
  const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                   .format = format,
                                   .subresourceRange = {aspect, 0, 1, 0, layers}};
  VkImageView made = VK_NULL_HANDLE;
  require(device.driver.CreateImageView(device.handle, &view, nullptr, &made));
  buffer.keep(device.destroyer(device.driver.DestroyImageView, made));
  return known = made;
}

}  // namespace underpass::layer
