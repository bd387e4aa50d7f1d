#pragma once

#include "layer/core/device.h"
#include "layer/vk/copier.h"

namespace underpass::layer {

struct Image;
struct ImageView;

// What the driver has in place of an image that it cannot make. It owns all its handles.
struct StandIn {
  virtual ~StandIn() = default;
  // Turns the application's create info into the driver's.
  virtual void adaptView(Copier& copier, VkImageViewCreateInfo& info, ImageView& view) = 0;

  VkImage handle = VK_NULL_HANDLE;  // The one that the application gets.
};

// A feature may put this among a device's services.
struct ImageStep {
  // Null for an image that the driver makes as it is. A stand-in may outlast the record, which goes
  // when the application destroys the image.
  std::shared_ptr<StandIn> (*makeStandIn)(const Device& device, const VkImageCreateInfo& info,
                                          Image& record);
};

// A swapchain's images have none.
struct Image : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_IMAGE;

  bool isVolume = false;
  uint32_t layers = 0;  // Or slices.
  VkFormat format{};    // As the application sees it.
  std::shared_ptr<StandIn> standIn;
};

struct ImageView : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_IMAGE_VIEW;

  bool isLayered() const { return info.subresourceRange.layerCount != 1; }

  VkImageViewCreateInfo info;  // As the driver got it. Of its chain, only `usage` is left.
  std::optional<VkImageViewUsageCreateInfo> usage;
  // These two are as the application sees them.
  VkFormat format;
  VkComponentMapping components;
  float minLod = 0;
  bool isOfVolume = false;
  uint32_t layerCount = 0;
};

struct Framebuffer : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_FRAMEBUFFER;

  VkExtent2D size{};
  uint32_t layers = 0;
  std::vector<VkImageView> attachments;  // Empty if it is imageless.
};

// Each has the device keep these records.
void keepImages(Device& device);
void keepFramebuffers(Device& device);

bool hasStandIn(const Device& device, VkImage image);

}  // namespace underpass::layer
