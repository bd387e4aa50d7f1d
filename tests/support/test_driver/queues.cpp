// Follows submissions, and plays the item two_queues.

#include "tests/support/test_driver/memory.h"

namespace underpass::test::driver {
namespace {

void addQueue(const Instance& instance, VkQueueFamilyProperties* first) {
  if (first && instance.played.plays(kTwoQueues)) first->queueCount = 2;
}

VKAPI_ATTR void VKAPI_CALL getFamilies(VkPhysicalDevice gpu, uint32_t* count,
                                       VkQueueFamilyProperties* families) {
  const Instance& instance = instanceOf(gpu);
  UNDERPASS_NEXT(instance, vkGetPhysicalDeviceQueueFamilyProperties)(gpu, count, families);
  addQueue(instance, *count > 0 ? families : nullptr);
}

VKAPI_ATTR void VKAPI_CALL getFamilies2(VkPhysicalDevice gpu, uint32_t* count,
                                        VkQueueFamilyProperties2* families) {
  const Instance& instance = instanceOf(gpu);
  UNDERPASS_NEXT(instance, vkGetPhysicalDeviceQueueFamilyProperties2)(gpu, count, families);
  addQueue(instance, *count > 0 && families ? &families->queueFamilyProperties : nullptr);
}

VKAPI_ATTR void VKAPI_CALL getQueue(VkDevice handle, uint32_t family, uint32_t index,
                                    VkQueue* queue) {
  Device& device = deviceOf(handle);
  const bool isPlayed = device.played.plays(kTwoQueues);
  UNDERPASS_NEXT(device, vkGetDeviceQueue)(handle, family, isPlayed ? 0 : index, queue);
  if (!isPlayed) return;
  void* dispatch = *reinterpret_cast<void**>(*queue) = *reinterpret_cast<void**>(handle);
  *queue = reinterpret_cast<VkQueue>(&(device.queues.at(index) = {dispatch, *queue}));
}

template <typename Command>
VkResult onRealQueue(VkQueue queue, Command command, auto... arguments) {
  if (!deviceOf(queue).played.plays(kTwoQueues)) return command(queue, arguments...);
  static std::mutex turn;
  const std::lock_guard lock(turn);
  return command(reinterpret_cast<PlayedQueue*>(queue)->real, arguments...);
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos,
                                      VkFence fence) {
  Device& device = deviceOf(queue);
  for (const VkSubmitInfo& info : std::span(infos, count)) {
    for (VkCommandBuffer commands : std::span(info.pCommandBuffers, info.commandBufferCount)) {
      submitAddresses(device, commands);
    }
  }
  return onRealQueue(queue, UNDERPASS_NEXT(device, vkQueueSubmit), count, infos, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos,
                                       VkFence fence) {
  Device& device = deviceOf(queue);
  for (const VkSubmitInfo2& info : std::span(infos, count)) {
    for (const auto& it : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
      submitAddresses(device, it.commandBuffer);
    }
  }
  return onRealQueue(queue, UNDERPASS_NEXT(device, vkQueueSubmit2), count, infos, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL waitIdle(VkQueue queue) {
  return onRealQueue(queue, UNDERPASS_NEXT(deviceOf(queue), vkQueueWaitIdle));
}

}  // namespace

std::span<const Hook> familyHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkGetPhysicalDeviceQueueFamilyProperties, getFamilies),
      UNDERPASS_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2, getFamilies2),
  };
  return kHooks;
}

std::span<const Hook> queueHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkGetDeviceQueue, getQueue),
      UNDERPASS_HOOK(vkQueueSubmit, submit),
      UNDERPASS_HOOK(vkQueueSubmit2, submit2),
      UNDERPASS_HOOK(vkQueueWaitIdle, waitIdle),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
