#include "layer/stages/descriptors/lasting_set.h"

#include "layer/stages/stages.h"

namespace underpass::layer::stages {

KernelSetLayout::Copy LastingSet::copyFor(VkShaderStageFlags stage) {
  const std::shared_ptr<KernelSetLayout> layout = layout_->forKernelOf(stage, stages_);
  if (!layout) ir::unsupported("a bound descriptor set does not match its pipeline's layout");
  const std::lock_guard lock(mutex_);
  KernelSetLayout::Copy& copy = copies_[layout.get()];
  if (!copy) copy = layout->copy(handle_, allocation_);
  return copy;
}

// An update may run on into further bindings. Those have the same stages, so a copy has all or
// none.
void LastingSet::followUpdate(uint32_t binding, uint32_t first, uint32_t count) {
  const std::lock_guard lock(mutex_);
  for (const auto& [layout, copy] : copies_) {
    if (!copy || count == 0 || !layout->has(binding)) continue;
    const VkCopyDescriptorSet update{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
                                     nullptr,
                                     handle_,
                                     binding,
                                     first,
                                     *copy,
                                     binding,
                                     first,
                                     count};
    stages_.driver.UpdateDescriptorSets(stages_.device.handle, 0, nullptr, 1, &update);
  }
}

}  // namespace underpass::layer::stages
