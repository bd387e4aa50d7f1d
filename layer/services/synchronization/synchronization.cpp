#include "layer/services/synchronization/synchronization.h"

#include "layer/core/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

// Submissions are not copied deeply, since their chains may hold a platform's structs. A wait
// covers the later stages and every access already, and a signal does not.
void adapt(Arena& arena, const StageMasks& masks, VkSubmitInfo& submit) {
  auto* waits = arena.copy(submit.pWaitDstStageMask, submit.waitSemaphoreCount);
  for (uint32_t i = 0; i < submit.waitSemaphoreCount; ++i) waits[i] = masks.stage(waits[i]);
  submit.pWaitDstStageMask = waits;
}

void adapt(Arena& arena, const StageMasks& masks, VkSubmitInfo2& submit) {
  auto rename = [&](const VkSemaphoreSubmitInfo*& semaphores, uint32_t count) {
    const std::span own(arena.copy(semaphores, count), count);
    for (VkSemaphoreSubmitInfo& it : own) it.stageMask = masks.stage(it.stageMask);
    semaphores = own.data();
    return own;
  };
  rename(submit.pWaitSemaphoreInfos, submit.waitSemaphoreInfoCount);
  for (auto& it : rename(submit.pSignalSemaphoreInfos, submit.signalSemaphoreInfoCount)) {
    it.stageMask |= masks.shadersFetchingFor(it.stageMask);
    if (masks.fetchesIndirectCommands && (it.stageMask & VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT)) {
      it.stageMask |= VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;  // Every kind of queue has it.
    }
  }
}

template <auto Submit, auto Taker, class Info>
VkResult submit(Device& device, VkQueue queue, uint32_t count, const Info* given, VkFence fence) {
  Arena arena;
  Info* submits = arena.copy(given, count);
  for (uint32_t i = 0; i < count; ++i) adapt(arena, device.stageMasks, submits[i]);
  if (const auto take = device.service<Synchronization>().*Taker) {
    return take(device, queue, {submits, count}, fence);
  }
  return (device.driver.*Submit)(queue, count, submits, fence);
}

// Commands and render passes get the masks as they are copied.
void attach(Device& device, const VkDeviceCreateInfo&) {
  using Table = DeviceDispatch;
  device.services.get<Synchronization>();
  keepRenderPasses(device);
  recordCommands(device, {{cmd::PipelineBarrier::kId, cmd::PipelineBarrier2::kId,
                           cmd::SetEvent::kId, cmd::SetEvent2::kId, cmd::ResetEvent::kId,
                           cmd::ResetEvent2::kId, cmd::WaitEvents::kId, cmd::WaitEvents2::kId}});
  hook<&Table::QueueSubmit, submit<&Table::QueueSubmit, &Synchronization::submit, VkSubmitInfo>>(
      device);
  hook<&Table::QueueSubmit2,
       submit<&Table::QueueSubmit2, &Synchronization::submit2, VkSubmitInfo2>>(device);
}

}  // namespace

extern const Implementation kSynchronization{.attach = attach};

}  // namespace underpass::layer
