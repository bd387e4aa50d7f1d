#include "layer/services/prepass/layer_views.h"

#include "common/vk/chain.h"
#include "layer/core/hook.h"
#include "layer/services/descriptors/input_attachments.h"

namespace underpass::layer {
namespace {

struct Image : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_IMAGE;
  Image(bool isVolume, uint32_t layers) : isVolume(isVolume), layers(layers) {}

  bool isVolume;
  uint32_t layers;
};

VkResult createImage(Device& device, const VkImageCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImage* image) {
  require(device.driver.CreateImage(device.handle, info, allocator, image));
  const bool isVolume = info->imageType == VK_IMAGE_TYPE_3D;
  device.objects.add(
      *image, std::make_shared<Image>(isVolume, isVolume ? info->extent.depth : info->arrayLayers));
  return VK_SUCCESS;
}

VkResult createView(Device& device, const VkImageViewCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkImageView* created) {
  require(device.driver.CreateImageView(device.handle, info, allocator, created));
  if (info->subresourceRange.layerCount == 1) return VK_SUCCESS;
  auto view = std::make_shared<ImageView>();
  view->info = *info;
  const auto* usage = find<VkImageViewUsageCreateInfo>(info->pNext);
  view->info.pNext = usage ? &view->usage.emplace(usage->sType, nullptr, usage->usage) : nullptr;
  const VkImageSubresourceRange& range = info->subresourceRange;
  const auto image = device.objects.find<Image>(info->image);
  view->isOfVolume = image && image->isVolume;
  // A swapchain's images have no record.
  view->layerCount =
      std::min(range.layerCount, image ? image->layers - range.baseArrayLayer : UINT32_MAX);
  device.objects.add(*created, std::move(view));
  return VK_SUCCESS;
}

VkResult createFramebuffer(Device& device, const VkFramebufferCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkFramebuffer* created) {
  require(device.driver.CreateFramebuffer(device.handle, info, allocator, created));
  auto framebuffer = std::make_shared<Framebuffer>();
  framebuffer->size = {info->width, info->height};
  framebuffer->layers = info->layers;
  if (!(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)) {
    framebuffer->attachments.assign(info->pAttachments, info->pAttachments + info->attachmentCount);
  }
  device.objects.add(*created, std::move(framebuffer));
  return VK_SUCCESS;
}

}  // namespace

void keepLayeredViews(Device& device) {
  hook<&DeviceDispatch::CreateImage, createImage>(device);
  hookDestruction<&DeviceDispatch::DestroyImage, Image>(device);
  hook<&DeviceDispatch::CreateImageView, createView>(device);
  hookDestruction<&DeviceDispatch::DestroyImageView, ImageView>(device);
  device.service<InputAttachments>().isWanted = [](const Device& owner, VkImageView view) {
    return owner.objects.find<ImageView>(view) != nullptr;
  };
}

void keepFramebuffers(Device& device) {
  hook<&DeviceDispatch::CreateFramebuffer, createFramebuffer>(device);
  hookDestruction<&DeviceDispatch::DestroyFramebuffer, Framebuffer>(device);
}

VkImageView viewOfLayer(const Device& device, VkImageView whole, uint32_t layer) {
  const auto view = device.objects.find<ImageView>(whole);
  if (!view || layer >= view->layerCount) return whole;
  auto create = [&] {
    VkImageViewCreateInfo info = view->info;
    if (info.viewType != VK_IMAGE_VIEW_TYPE_1D_ARRAY) info.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    info.subresourceRange.baseArrayLayer += layer;
    info.subresourceRange.layerCount = 1;
    VkImageView made = VK_NULL_HANDLE;
    require(device.driver.CreateImageView(device.handle, &info, nullptr, &made));
    return std::pair(made, device.destroyer(device.driver.DestroyImageView, made));
  };
  return view->layers.get(layer, create).first;
}

}  // namespace underpass::layer
