// Lavapipe is robust whether or not that is enabled. With the item lax_access, the played driver
// makes use of what plain robustness allows.
#pragma once

#include <list>

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {

Laxness laxnessOf(const Played& played, const VkDeviceCreateInfo& info);

// Has indices into storage buffers, texel buffers and images stop at their last element.
void clampAccesses(const Laxness& lax, std::vector<uint32_t>& code);

// Copies of descriptor updates, in which each uniform buffer's range is longer than was asked.
class Widened {
 public:
  explicit Widened(Device& device) : device_(device) {}

  const VkWriteDescriptorSet* of(uint32_t count, const VkWriteDescriptorSet* writes);
  const void* of(VkDescriptorUpdateTemplate handle, const void* data);

 private:
  void widen(VkDescriptorBufferInfo& info) const;

  Device& device_;
  std::vector<VkWriteDescriptorSet> writes_;
  std::list<std::vector<VkDescriptorBufferInfo>> buffers_;
  std::vector<std::byte> data_;
};

}  // namespace underpass::test::driver
