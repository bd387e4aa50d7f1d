#include "layer/services/prepass/layer_views.h"

#include "layer/services/descriptors/input_attachments.h"

namespace underpass::layer {
namespace {

using LayerViews = OnceMap<uint32_t, std::pair<VkImageView, Cleanup>>;

}  // namespace

void keepLayeredViews(Device& device) {
  keepImages(device);
  device.service<InputAttachments>().isWanted = [](const Device& owner, VkImageView view) {
    const auto known = owner.objects.find<ImageView>(view);
    return known && known->isLayered();
  };
}

VkImageView viewOfLayer(const Device& device, VkImageView whole, uint32_t layer) {
  const auto view = device.objects.find<ImageView>(whole);
  if (!view || !view->isLayered() || layer >= view->layerCount) return whole;
  auto create = [&] {
    VkImageViewCreateInfo info = view->info;
    if (info.viewType != VK_IMAGE_VIEW_TYPE_1D_ARRAY) info.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    info.subresourceRange.baseArrayLayer += layer;
    info.subresourceRange.layerCount = 1;
    VkImageView made = VK_NULL_HANDLE;
    require(device.driver.CreateImageView(device.handle, &info, nullptr, &made));
    return std::pair(made, device.destroyer(device.driver.DestroyImageView, made));
  };
  return view->privateData<LayerViews>().get(layer, create).first;
}

}  // namespace underpass::layer
