#pragma once

#include "layer/core/device.h"
#include "layer/services/descriptors/stand_ins.h"

namespace underpass::layer {

// Knows what the tables of descriptor sets say of each descriptor.
class DescriptorWords {
 public:
  // It has the device keep the records that it needs.
  explicit DescriptorWords(Device& device);

  bool describes(VkDescriptorType type) const;
  bool replacesNulls() const { return standIns_ != nullptr; }

  // For an array of descriptors of one type, which need not be aligned. Returns whether any is a
  // null that the driver must not get.
  bool read(VkDescriptorType type, const void* first, size_t stride,
            std::span<uint32_t> words) const;
  const StandIns& standIns() const { return *standIns_; }

 private:
  uint32_t wordOf(const VkDescriptorBufferInfo& it) const;
  uint32_t wordOf(const VkDescriptorImageInfo& it) const;
  uint32_t wordOf(VkBufferView view) const;

  const Device& device_;
  const StandIns* standIns_;
  bool checksBuffers_;
  bool checksImages_;
};

}  // namespace underpass::layer
