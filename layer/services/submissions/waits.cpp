#include "layer/services/submissions/waits.h"

#include "layer/core/hook.h"
#include "layer/services/submissions/queue_threads.h"

namespace underpass::layer {
namespace {

using Table = DeviceDispatch;
using Clock = std::chrono::steady_clock;

constexpr auto kPollingInterval = std::chrono::microseconds(200);
constexpr uint64_t kForever = uint64_t{1} << 60;  // Or any longer time, in nanoseconds.

template <class Handle>
std::vector<uint64_t> bitsOf(const Handle* handles, uint32_t count) {
  std::vector<uint64_t> all;
  for (const Handle handle : std::span(handles, count)) all.push_back(handleBits(handle));
  return all;
}

VkResult unlessLost(const Device& device, VkResult result) {
  return device.service<QueueThreads>().isLost ? VK_ERROR_DEVICE_LOST : result;
}

template <class Handle>
void awaitUses(const Device& device, const Handle* handles, uint32_t count) {
  QueueThreads& threads = device.service<QueueThreads>();
  if (threads.mayBeNeeded) threads.awaitUses(bitsOf(handles, count));
}

bool areHeldBack(const Device& device, const VkFence* fences, uint32_t count) {
  QueueThreads& threads = device.service<QueueThreads>();
  return threads.mayBeNeeded && threads.isBehind(VK_NULL_HANDLE, bitsOf(fences, count));
}

VkResult getFenceStatus(Device& device, VkFence fence) {
  if (areHeldBack(device, &fence, 1)) return VK_NOT_READY;
  return unlessLost(device, device.driver.GetFenceStatus(device.handle, fence));
}

VkResult waitForFences(Device& device, uint32_t count, const VkFence* fences, VkBool32 all,
                       uint64_t timeout) {
  if (timeout >= kForever && (all || count == 1)) awaitUses(device, fences, count);
  const Clock::time_point start = Clock::now();
  uint64_t waited = 0;
  while (areHeldBack(device, fences, count)) {
    for (VkFence fence : std::span(fences, all ? 0 : count)) {
      if (const VkResult result = getFenceStatus(device, fence); result != VK_NOT_READY)
        return result;
    }
    if (waited >= timeout) return VK_TIMEOUT;
    std::this_thread::sleep_for(kPollingInterval);
    waited = std::chrono::nanoseconds(Clock::now() - start).count();
  }
  if (timeout < kForever) timeout -= std::min(waited, timeout);
  return unlessLost(device,
                    device.driver.WaitForFences(device.handle, count, fences, all, timeout));
}

VkResult waitSemaphores(Device& device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  return unlessLost(device, device.driver.WaitSemaphores(device.handle, info, timeout));
}

VkResult waitForQueue(Device& device, VkQueue queue) {
  device.service<QueueThreads>().drain(queue);
  return unlessLost(device, device.driver.QueueWaitIdle(queue));
}

VkResult waitForDevice(Device& device) {
  device.service<QueueThreads>().drain(VK_NULL_HANDLE);
  return unlessLost(device, device.driver.DeviceWaitIdle(device.handle));
}

// Vulkan lets nothing that it depends on wait for a later call.
VkResult present(Device& device, VkQueue queue, const VkPresentInfoKHR* info) {
  device.service<QueueThreads>().drain(queue);
  awaitUses(device, info->pWaitSemaphores, info->waitSemaphoreCount);
  return unlessLost(device, device.driver.QueuePresentKHR(queue, info));
}

VkResult exportSemaphore(Device& device, const VkSemaphoreGetFdInfoKHR* info, int* file) {
  awaitUses(device, &info->semaphore, 1);
  return device.driver.GetSemaphoreFdKHR(device.handle, info, file);
}

// A submission's wait is for what the semaphore held when it was made.
VkResult importSemaphore(Device& device, const VkImportSemaphoreFdInfoKHR* info) {
  awaitUses(device, &info->semaphore, 1);
  return device.driver.ImportSemaphoreFdKHR(device.handle, info);
}

VkResult exportFence(Device& device, const VkFenceGetFdInfoKHR* info, int* file) {
  awaitUses(device, &info->fence, 1);
  return device.driver.GetFenceFdKHR(device.handle, info, file);
}

// For a command that only may not run beside a submission.
template <auto Entry>
struct Exclusive {
  auto operator()(Device& device, VkQueue queue, auto... parameters) const {
    const std::lock_guard lock(device.service<QueueThreads>().mutexOf(queue));
    return (device.driver.*Entry)(queue, parameters...);
  }
  static void install(Device& device) { hook<Entry, Exclusive{}>(device); }
};

}  // namespace

void hookWaits(Device& device) {
  hook<&Table::GetFenceStatus, getFenceStatus>(device);
  hook<&Table::WaitForFences, waitForFences>(device);
  hook<&Table::WaitSemaphores, waitSemaphores>(device);
  hook<&Table::QueueWaitIdle, waitForQueue>(device);
  hook<&Table::DeviceWaitIdle, waitForDevice>(device);
  hook<&Table::QueuePresentKHR, present>(device);
  hook<&Table::GetSemaphoreFdKHR, exportSemaphore>(device);
  hook<&Table::ImportSemaphoreFdKHR, importSemaphore>(device);
  hook<&Table::GetFenceFdKHR, exportFence>(device);
  Exclusive<&Table::QueueBeginDebugUtilsLabelEXT>::install(device);
  Exclusive<&Table::QueueEndDebugUtilsLabelEXT>::install(device);
  Exclusive<&Table::QueueInsertDebugUtilsLabelEXT>::install(device);
}

VkResult pollWhileSubmitting(const Device& device, const std::function<VkResult()>& poll) {
  QueueThreads& threads = device.service<QueueThreads>();
  while (threads.mayBeNeeded && !threads.isIdle()) {
    if (const VkResult result = poll(); result != VK_NOT_READY) return result;
    std::this_thread::sleep_for(kPollingInterval);
  }
  return unlessLost(device, VK_NOT_READY);
}

}  // namespace underpass::layer
