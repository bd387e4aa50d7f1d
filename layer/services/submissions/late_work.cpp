#include "layer/services/submissions/late_work.h"

#include "layer/services/submissions/queue_threads.h"

namespace underpass::layer {

void adopt(const Device& device, void* handle) {
  *static_cast<void**>(handle) = *reinterpret_cast<void**>(device.handle);
}

VkCommandBuffer beginOwnCommandBuffer(const Device& device, VkCommandPool pool,
                                      VkCommandBufferUsageFlags usage,
                                      const VkCommandBufferInheritanceInfo* inherited) {
  const VkCommandBufferAllocateInfo request{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool,
      .level = inherited ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  VkCommandBuffer made = VK_NULL_HANDLE;
  require(device.driver.AllocateCommandBuffers(device.handle, &request, &made));
  adopt(device, made);
  const VkCommandBufferBeginInfo info{kStructureType<VkCommandBufferBeginInfo>, nullptr, usage,
                                      inherited};
  const VkResult result = device.driver.BeginCommandBuffer(made, &info);
  if (result != VK_SUCCESS) device.driver.FreeCommandBuffers(device.handle, pool, 1, &made);
  require(result);
  return made;
}

// The application may not use the pool on another thread while it records, begins or frees.
void recordAtSubmission(CommandBuffer& buffer, LateWork work) {
  const Device& device = buffer.device;
  Cuts& cuts = buffer.recordingData.get<Cuts>();
  VkCommandBuffer rest = beginOwnCommandBuffer(device, buffer.pool, buffer.usage,
                                               cuts.inherited ? &*cuts.inherited : nullptr);
  buffer.keep(Cleanup([&device, pool = buffer.pool, rest] {
    device.driver.FreeCommandBuffers(device.handle, pool, 1, &rest);
  }));
  cuts.all.push_back({std::move(work), rest});
  device.service<QueueThreads>().mayBeNeeded = true;
  require(device.driver.EndCommandBuffer(std::exchange(buffer.handle, rest)));
  buffer.restoreState();
}

// A predicate that a secondary inherits would skip them. And v3dv loses the device if it gets a
// command buffer again whose shaders use addresses, after any memory with an address has been
// freed.
bool mustRecordKernelsLate(const CommandBuffer& buffer) {
  const Cuts* cuts = buffer.recordingData.find<Cuts>();
  return (cuts && cuts->inheritedPredicate) ||
         (buffer.device.service<Resubmission>().isUnsafe &&
          !(buffer.usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
}

std::span<const Cut> cutsOf(const CommandBuffer& buffer) {
  const Cuts* cuts = buffer.recordingData.find<Cuts>();
  return cuts ? std::span(cuts->all) : std::span<const Cut>();
}

}  // namespace underpass::layer
