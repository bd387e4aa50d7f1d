// Emulated draw parameters read indirect buffers as vertex buffers too. So those buffers need that
// usage, and whatever orders an indirect read must order the vertex read as well.

#include <deque>

#include "layer/hooks/hook.h"
#include "layer/hooks/widen_dependency.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/widened_buffer.h"

namespace underpass::layer {
namespace {

template <class Barrier>
std::vector<Barrier> widenedBarriers(const Barrier* barriers, uint32_t count, VkFlags dstStages) {
  std::vector<Barrier> copy(barriers, barriers + count);
  for (Barrier& barrier : copy) widenAccess(barrier.dstAccessMask, widened(dstStages));
  return copy;
}

class WidenedDependency {
 public:
  explicit WidenedDependency(const VkDependencyInfo& original)
      : memory_(widenedCopy(original.pMemoryBarriers, original.memoryBarrierCount)),
        buffers_(widenedCopy(original.pBufferMemoryBarriers, original.bufferMemoryBarrierCount)),
        images_(widenedCopy(original.pImageMemoryBarriers, original.imageMemoryBarrierCount)),
        info_(original) {
    info_.pMemoryBarriers = memory_.data();
    info_.pBufferMemoryBarriers = buffers_.data();
    info_.pImageMemoryBarriers = images_.data();
  }

  const VkDependencyInfo& info() const { return info_; }

 private:
  std::vector<VkMemoryBarrier2> memory_;
  std::vector<VkBufferMemoryBarrier2> buffers_;
  std::vector<VkImageMemoryBarrier2> images_;
  VkDependencyInfo info_;
};

WidenedBuffer withVertexUsage(const Device& device, const VkBufferCreateInfo& info) {
  const VkFlags wanted = device.readsIndirectBuffers() ? VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT : 0;
  return {info, wanted, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, device.log};
}

VkResult createBuffer(Device& device, VkDevice handle, const VkBufferCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  return device.next.CreateBuffer(handle, &withVertexUsage(device, *info).info(), allocator,
                                  buffer);
}

template <auto Next>
void getRequirements(Device& device, VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                     VkMemoryRequirements2* requirements) {
  const WidenedBuffer buffer = withVertexUsage(device, *info->pCreateInfo);
  const VkDeviceBufferMemoryRequirements query{info->sType, info->pNext, &buffer.info()};
  (device.next.*Next)(handle, &query, requirements);
}

// Queues without graphics have indirect dispatches, but no vertex input stage.
bool widens(Device& device, VkCommandBuffer handle) {
  return device.readsIndirectBuffers() && device.commandBuffers.find(handle);
}

void barrier(Device& device, VkCommandBuffer handle, VkPipelineStageFlags src,
             VkPipelineStageFlags dst, VkDependencyFlags flags, uint32_t memoryCount,
             const VkMemoryBarrier* memory, uint32_t bufferCount,
             const VkBufferMemoryBarrier* buffers, uint32_t imageCount,
             const VkImageMemoryBarrier* images) {
  const auto next = device.next.CmdPipelineBarrier;
  if (!widens(device, handle)) {
    return next(handle, src, dst, flags, memoryCount, memory, bufferCount, buffers, imageCount,
                images);
  }
  next(handle, widened(src), widened(dst), flags, memoryCount,
       widenedBarriers(memory, memoryCount, dst).data(), bufferCount,
       widenedBarriers(buffers, bufferCount, dst).data(), imageCount, images);
}

void setEvent(Device& device, VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages) {
  device.next.CmdSetEvent(handle, event, widens(device, handle) ? widened(stages) : stages);
}

void waitEvents(Device& device, VkCommandBuffer handle, uint32_t count, const VkEvent* events,
                VkPipelineStageFlags src, VkPipelineStageFlags dst, uint32_t memoryCount,
                const VkMemoryBarrier* memory, uint32_t bufferCount,
                const VkBufferMemoryBarrier* buffers, uint32_t imageCount,
                const VkImageMemoryBarrier* images) {
  const auto next = device.next.CmdWaitEvents;
  if (!widens(device, handle)) {
    return next(handle, count, events, src, dst, memoryCount, memory, bufferCount, buffers,
                imageCount, images);
  }
  next(handle, count, events, widened(src), widened(dst), memoryCount,
       widenedBarriers(memory, memoryCount, dst).data(), bufferCount,
       widenedBarriers(buffers, bufferCount, dst).data(), imageCount, images);
}

template <auto Next>
void barrier2(Device& device, VkCommandBuffer handle, const VkDependencyInfo* info) {
  if (!widens(device, handle)) return (device.next.*Next)(handle, info);
  (device.next.*Next)(handle, &WidenedDependency(*info).info());
}

template <auto Next>
void setEvent2(Device& device, VkCommandBuffer handle, VkEvent event,
               const VkDependencyInfo* info) {
  if (!widens(device, handle)) return (device.next.*Next)(handle, event, info);
  (device.next.*Next)(handle, event, &WidenedDependency(*info).info());
}

template <auto Next>
void waitEvents2(Device& device, VkCommandBuffer handle, uint32_t count, const VkEvent* events,
                 const VkDependencyInfo* infos) {
  if (!widens(device, handle)) return (device.next.*Next)(handle, count, events, infos);
  std::deque<WidenedDependency> dependencies;
  std::vector<VkDependencyInfo> copies(infos, infos + count);
  for (VkDependencyInfo& copy : copies) copy = dependencies.emplace_back(copy).info();
  (device.next.*Next)(handle, count, events, copies.data());
}

// A wait covers the later stages and every access already. A signal does not.
template <auto Next>
VkResult submit2(Device& device, VkQueue queue, uint32_t count, const VkSubmitInfo2* submits,
                 VkFence fence) {
  std::vector<VkSubmitInfo2> copies(submits, submits + count);
  std::deque<std::vector<VkSemaphoreSubmitInfo>> storage;
  for (VkSubmitInfo2& submit : copies) {
    const VkSemaphoreSubmitInfo* first = submit.pSignalSemaphoreInfos;
    auto& signals = storage.emplace_back(first, first + submit.signalSemaphoreInfoCount);
    for (VkSemaphoreSubmitInfo& signal : signals) {
      if (!(signal.stageMask & VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT)) continue;
      signal.stageMask |= VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;  // Every kind of queue has it.
    }
    submit.pSignalSemaphoreInfos = signals.data();
  }
  return (device.next.*Next)(queue, count, copies.data(), fence);
}

}  // namespace

std::span<const Hook> indirectReadHooks() {
  constexpr auto kActive = &Device::readsIndirectBuffers;
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCreateBuffer, createBuffer), kActive},
      {UNDERPASS_FORWARDING_HOOK(GetDeviceBufferMemoryRequirements, getRequirements), kActive},
      {UNDERPASS_FORWARDING_HOOK(GetDeviceBufferMemoryRequirementsKHR, getRequirements), kActive},
      {UNDERPASS_HOOK(vkCmdPipelineBarrier, barrier), kActive},
      {UNDERPASS_HOOK(vkCmdSetEvent, setEvent), kActive},
      {UNDERPASS_HOOK(vkCmdWaitEvents, waitEvents), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdPipelineBarrier2, barrier2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdPipelineBarrier2KHR, barrier2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdSetEvent2, setEvent2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdSetEvent2KHR, setEvent2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdWaitEvents2, waitEvents2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdWaitEvents2KHR, waitEvents2), kActive},
      {UNDERPASS_FORWARDING_HOOK(QueueSubmit2, submit2), kActive},
      {UNDERPASS_FORWARDING_HOOK(QueueSubmit2KHR, submit2), kActive},
  };
  return hooks;
}

}  // namespace underpass::layer
