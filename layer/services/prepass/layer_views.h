#pragma once

#include "layer/core/device.h"

namespace underpass::layer {

// What it takes to draw a pass layer by layer, where a vertex shader cannot write Layer. Only views
// with several layers have a record.

struct ImageView : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_IMAGE_VIEW;

  VkImageViewCreateInfo info;
  std::optional<VkImageViewUsageCreateInfo> usage;
  bool isOfVolume = false;
  uint32_t layerCount = 0;
  OnceMap<uint32_t, std::pair<VkImageView, Cleanup>> layers;
};

struct Framebuffer : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_FRAMEBUFFER;

  VkExtent2D size{};
  uint32_t layers = 0;
  std::vector<VkImageView> attachments;  // Empty if it is imageless.
};

void keepFramebuffers(Device& device);
void keepLayeredViews(Device& device);
// It lives as long as the whole view. Throws DriverFailure.
VkImageView viewOfLayer(const Device& device, VkImageView whole, uint32_t layer);

}  // namespace underpass::layer
