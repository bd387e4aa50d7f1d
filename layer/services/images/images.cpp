#include "layer/services/images/images.h"

#include "common/vk/chain.h"
#include "layer/core/hook.h"

namespace underpass::layer {
namespace {

VkResult createImage(Device& device, const VkImageCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImage* created) {
  auto image = std::make_shared<Image>();
  image->isVolume = info->imageType == VK_IMAGE_TYPE_3D;
  image->layers = image->isVolume ? info->extent.depth : info->arrayLayers;
  image->format = info->format;
  if (const auto* step = device.services.find<ImageStep>()) {
    image->standIn = step->makeStandIn(device, *info, *image);
  }
  if (image->standIn) {
    *created = image->standIn->handle;
  } else {
    require(device.driver.CreateImage(device.handle, info, allocator, created));
  }
  device.objects.add(*created, std::move(image));
  return VK_SUCCESS;
}

void destroyImage(Device& device, VkImage image, const VkAllocationCallbacks* allocator) {
  const bool isDrivers = !hasStandIn(device, image);
  device.objects.release<Image>(image);
  if (isDrivers) device.driver.DestroyImage(device.handle, image, allocator);
}

VkResult createView(Device& device, const VkImageViewCreateInfo* given,
                    const VkAllocationCallbacks* allocator, VkImageView* created) {
  auto view = std::make_shared<ImageView>();
  view->format = given->format;
  view->components = given->components;
  const VkImageSubresourceRange& range = given->subresourceRange;
  const auto image = device.objects.find<Image>(given->image);
  view->isOfVolume = image && image->isVolume;
  view->layerCount =
      std::min(range.layerCount, image ? image->layers - range.baseArrayLayer : UINT32_MAX);

  Copier copier(device.log);
  VkImageViewCreateInfo info = *given;
  if (image && image->standIn) image->standIn->adaptView(copier, info, *view);
  view->info = info;
  const auto* usage = find<VkImageViewUsageCreateInfo>(info.pNext);
  view->info.pNext = usage ? &view->usage.emplace(usage->sType, nullptr, usage->usage) : nullptr;
  if (const auto* least = find<VkImageViewMinLodCreateInfoEXT>(info.pNext)) {
    view->minLod = least->minLod;
  }
  require(device.driver.CreateImageView(device.handle, &info, allocator, created));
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

extern const Implementation kImages{};

void keepImages(Device& device) {
  hook<&DeviceDispatch::CreateImage, createImage>(device);
  hook<&DeviceDispatch::DestroyImage, destroyImage>(device);
  hook<&DeviceDispatch::CreateImageView, createView>(device);
  hookDestruction<&DeviceDispatch::DestroyImageView, ImageView>(device);
}

void keepFramebuffers(Device& device) {
  hook<&DeviceDispatch::CreateFramebuffer, createFramebuffer>(device);
  hookDestruction<&DeviceDispatch::DestroyFramebuffer, Framebuffer>(device);
}

bool hasStandIn(const Device& device, VkImage image) {
  const auto record = device.objects.find<Image>(image);
  return record && record->standIn;
}

}  // namespace underpass::layer
