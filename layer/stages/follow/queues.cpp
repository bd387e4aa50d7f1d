// Submissions name pipeline stages, and are the moments to look for draws that did not fit.

#include <deque>

#include "layer/stages/record/command.h"
#include "layer/stages/stages.h"

namespace underpass::layer::stages {
namespace {

VkResult submit(Stages& stages, VkQueue queue, uint32_t count, const VkSubmitInfo* given,
                VkFence fence) {
  stages.heaps.report();
  std::vector submits(given, given + count);
  std::deque<std::vector<VkPipelineStageFlags>> storage;
  for (VkSubmitInfo& one : submits) {
    auto& masks =
        storage.emplace_back(one.pWaitDstStageMask, one.pWaitDstStageMask + one.waitSemaphoreCount);
    for (VkPipelineStageFlags& mask : masks)
      mask = withoutEmulatedStages(mask, stages.emulatedStages);
    one.pWaitDstStageMask = masks.data();
  }
  return stages.driver.QueueSubmit(queue, count, submits.data(), fence);
}

VkResult submit2(Stages& stages, VkQueue queue, uint32_t count, const VkSubmitInfo2* given,
                 VkFence fence) {
  stages.heaps.report();
  std::vector submits(given, given + count);
  std::deque<std::vector<VkSemaphoreSubmitInfo>> storage;
  auto rename = [&](const VkSemaphoreSubmitInfo*& semaphores, uint32_t size) {
    for (VkSemaphoreSubmitInfo& one : storage.emplace_back(semaphores, semaphores + size)) {
      one.stageMask = withoutEmulatedStages(one.stageMask, stages.emulatedStages);
    }
    semaphores = storage.back().data();
  };
  for (VkSubmitInfo2& one : submits) {
    rename(one.pWaitSemaphoreInfos, one.waitSemaphoreInfoCount);
    rename(one.pSignalSemaphoreInfos, one.signalSemaphoreInfoCount);
  }
  return stages.driver.QueueSubmit2(queue, count, submits.data(), fence);
}

template <auto Wait, class Handle, class... Parameters>
VkResult wait(Stages& stages, Handle handle, Parameters... parameters) {
  const VkResult result = (stages.driver.*Wait)(handle, parameters...);
  stages.heaps.report();
  return result;
}

VkResult waitForQueue(Stages& stages, VkQueue queue) {
  return wait<&DeviceDispatch::QueueWaitIdle>(stages, queue);
}

VkResult waitForDevice(Stages& stages, VkDevice handle) {
  return wait<&DeviceDispatch::DeviceWaitIdle>(stages, handle);
}

VkResult waitForFences(Stages& stages, VkDevice handle, uint32_t count, const VkFence* fences,
                       VkBool32 all, uint64_t timeout) {
  return wait<&DeviceDispatch::WaitForFences>(stages, handle, count, fences, all, timeout);
}

}  // namespace

void followQueues(DeviceDispatch& table) {
  table.QueueSubmit = Below<submit>::call;
  table.QueueSubmit2 = Below<submit2>::call;
  table.QueueWaitIdle = Below<waitForQueue>::call;
  table.DeviceWaitIdle = Below<waitForDevice>::call;
  table.WaitForFences = Below<waitForFences>::call;
}

}  // namespace underpass::layer::stages
