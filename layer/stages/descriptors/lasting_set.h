#pragma once

#include "layer/stages/descriptors/set_layout.h"

namespace underpass::layer::stages {

// An ordinary set is copied for each recording, since it cannot change while it is bound. One with
// binding flags, or from an update-after-bind pool, keeps its copies, and they follow its updates.
// Safe to use from any thread.
class LastingSet {
 public:
  LastingSet(Stages& stages, VkDescriptorSet handle, std::shared_ptr<const SetLayout> layout,
             const SetAllocation& allocation)
      : stages_(stages), handle_(handle), layout_(std::move(layout)), allocation_(allocation) {}

  // Throws DriverFailure.
  KernelSetLayout::Copy copyFor(VkShaderStageFlags stage);
  // After the driver has made the update.
  void followUpdate(uint32_t binding, uint32_t first, uint32_t count);

 private:
  Stages& stages_;
  VkDescriptorSet handle_;
  std::shared_ptr<const SetLayout> layout_;
  SetAllocation allocation_;
  std::mutex mutex_;
  std::map<const KernelSetLayout*, KernelSetLayout::Copy> copies_;
};

}  // namespace underpass::layer::stages
