#pragma once

#include "layer/services/memory/memory.h"

namespace underpass::layer {

// What the driver gets for null descriptors. No shader uses what they hold.
class StandIns {
 public:
  static constexpr VkDeviceSize kBytes = 16 << 10;

  // Throws DriverFailure.
  explicit StandIns(const Device& device);

  VkBuffer zeros() const { return zeros_->handle(); }
  // Its descriptors say that it has the general layout.
  VkImage image() const { return image_; }
  // Each leaves a descriptor alone unless it is null.
  void replace(VkDescriptorBufferInfo& it) const;
  void replace(VkDescriptorImageInfo& it) const;
  void replace(VkBufferView& it) const;

 private:
  std::unique_ptr<GpuBuffer> zeros_;
  VkBufferView texels_ = VK_NULL_HANDLE;
  VkImage image_ = VK_NULL_HANDLE;
  VkImageView view_ = VK_NULL_HANDLE;
  Cleanup ofTexels_, ofMemory_, ofImage_, ofView_;
};

}  // namespace underpass::layer
