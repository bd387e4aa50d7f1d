// Hands the submissions that have late work, and all that must follow them, to their queue's
// thread.

#include "ir/error.h"
#include "layer/core/hook.h"
#include "layer/services/memory/memory.h"
#include "layer/services/submissions/late_submitter.h"
#include "layer/services/submissions/queue_threads.h"
#include "layer/services/submissions/waits.h"
#include "layer/services/synchronization/synchronization.h"

namespace underpass::layer {
namespace {

using Submitters = OnceMap<VkQueue, std::unique_ptr<LateSubmitter>>;

// Unlike a binary one, it may be awaited before it is signalled.
struct Timeline : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_SEMAPHORE;
};

VkResult createSemaphore(Device& device, const VkSemaphoreCreateInfo* info,
                         const VkAllocationCallbacks* allocator, VkSemaphore* created) {
  require(device.driver.CreateSemaphore(device.handle, info, allocator, created));
  const auto* type = find<VkSemaphoreTypeCreateInfo>(info->pNext);
  if (type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE) {
    device.objects.add(*created, std::make_shared<Timeline>());
  }
  return VK_SUCCESS;
}

template <class Info>
std::vector<VkSemaphore> semaphoresOf(const Info& info) {
  std::vector<VkSemaphore> all;
  if constexpr (std::is_same_v<Info, VkSubmitInfo2>) {
    for (const auto& it : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount)) {
      all.push_back(it.semaphore);
    }
    for (const auto& it : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount)) {
      all.push_back(it.semaphore);
    }
  } else {
    all.assign(info.pWaitSemaphores, info.pWaitSemaphores + info.waitSemaphoreCount);
    std::copy_n(info.pSignalSemaphores, info.signalSemaphoreCount, std::back_inserter(all));
  }
  return all;
}

std::vector<VkCommandBuffer> buffersOf(const VkBindSparseInfo&) { return {}; }

std::vector<VkCommandBuffer> buffersOf(const VkSubmitInfo& info) {
  return {info.pCommandBuffers, info.pCommandBuffers + info.commandBufferCount};
}

std::vector<VkCommandBuffer> buffersOf(const VkSubmitInfo2& info) {
  std::vector<VkCommandBuffer> all;
  for (const auto& it : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
    all.push_back(it.commandBuffer);
  }
  return all;
}

// A wait holds back all later batches too, and a signal waits for all earlier ones.
VkSubmitInfo partOf(Copier& copier, VkSubmitInfo info, std::span<const VkCommandBuffer> buffers,
                    bool waits, bool signals) {
  copier.remove<VkDeviceGroupSubmitInfo>(info.pNext);
  if (!waits) info.waitSemaphoreCount = 0;
  if (!signals) info.signalSemaphoreCount = 0;
  info.commandBufferCount = static_cast<uint32_t>(buffers.size());
  info.pCommandBuffers = buffers.data();
  return info;
}

VkSubmitInfo2 partOf(Copier& copier, VkSubmitInfo2 info, std::span<const VkCommandBuffer> buffers,
                     bool waits, bool signals) {
  std::vector<VkCommandBufferSubmitInfo> infos;
  for (VkCommandBuffer it : buffers) {
    infos.push_back({kStructureType<VkCommandBufferSubmitInfo>, nullptr, it});
  }
  if (!waits) info.waitSemaphoreInfoCount = 0;
  if (!signals) info.signalSemaphoreInfoCount = 0;
  info.commandBufferInfoCount = static_cast<uint32_t>(infos.size());
  info.pCommandBufferInfos = copier.copy(infos).data();
  return info;
}

// The family of its command buffers, if one of them has late work.
template <class Info>
std::optional<uint32_t> familyIfLate(const Device& device, const Info& info) {
  for (VkCommandBuffer handle : buffersOf(info)) {
    const auto buffer = device.objects.find<CommandBuffer>(handle);
    if (!cutsOf(*buffer).empty()) return buffer->family;
  }
  return std::nullopt;
}

template <auto Submit, class Info>
VkResult submitNow(const Device& device, VkQueue queue, std::span<const Info> infos,
                   VkFence fence) {
  const auto lock = lockAllocations(device);
  return (device.driver.*Submit)(queue, static_cast<uint32_t>(infos.size()), infos.data(), fence);
}

// A copy of one call, which its queue's thread makes.
template <auto Submit, class Info>
class Submission {
 public:
  Submission(Device& device, VkQueue queue, std::span<const Info> infos, VkFence fence)
      : device_(device), queue_(queue), fence_(fence), copier_(device.log) {
    for (const Info& info : infos) batches_.push_back(copier_.copyDeep(info));
  }

  void run() noexcept {
    for (Info& batch : batches_) {
      if constexpr (!std::is_same_v<Info, VkBindSparseInfo>) attempt([&] { sendLateWork(batch); });
      // Even after a failure, so that nothing waits for ever.
      attempt([&] { send({&batch, 1}, &batch == &batches_.back() ? fence_ : VK_NULL_HANDLE); });
    }
    if (batches_.empty()) attempt([&] { send({}, fence_); });
  }

 private:
  void send(std::span<const Info> infos, VkFence fence) const {
    const std::lock_guard lock(device_.service<QueueThreads>().mutexOf(queue_));
    require(submitNow<Submit>(device_, queue_, infos, fence));
  }

  // Leaves the batch with what remains to be done.
  void sendLateWork(Info& batch) {
    const std::optional<uint32_t> family = familyIfLate(device_, batch);
    if (!family) return;
    const std::vector<VkCommandBuffer> buffers = buffersOf(batch);
    batch = partOf(copier_, batch, {}, true, true);
    const auto& submitter = device_.service<Submitters>().get(
        queue_, [&] { return std::make_unique<LateSubmitter>(device_, queue_, *family); });
    submitter->submit(buffers, [&](std::span<const VkCommandBuffer> some, VkFence fence) {
      const Info part = partOf(copier_, batch, some, true, false);
      send({&part, 1}, fence);
      batch = partOf(copier_, batch, {}, false, true);
    });
  }

  template <class Work>
  void attempt(Work work) noexcept {
    std::string cause = "the driver fails, or has no memory for it";
    const VkResult result = shielded([&] {
      try {
        work();
      } catch (const ir::Error& error) {
        cause = error.message;
        return VK_ERROR_UNKNOWN;
      }
      return VK_SUCCESS;
    });
    if (result == VK_SUCCESS || device_.service<QueueThreads>().isLost.exchange(true)) return;
    shielded([&] {
      device_.log.error("the device is lost, since a submission cannot be made: " + cause +
                        " (VkResult " + std::to_string(result) + ")");
    });
  }

  Device& device_;
  VkQueue queue_;
  VkFence fence_;
  Copier copier_;
  std::vector<Info> batches_;
};

template <auto Submit, class Info>
VkResult submit(Device& device, VkQueue queue, std::span<const Info> infos, VkFence fence) {
  QueueThreads& threads = device.service<QueueThreads>();
  if (!threads.mayBeNeeded) return submitNow<Submit>(device, queue, infos, fence);
  if (threads.isLost) return VK_ERROR_DEVICE_LOST;
  std::vector<uint64_t> objects;
  if (fence != VK_NULL_HANDLE) objects.push_back(handleBits(fence));
  bool isLate = false;
  for (const Info& info : infos) {
    isLate |= familyIfLate(device, info).has_value();
    for (VkSemaphore semaphore : semaphoresOf(info)) {
      if (!device.objects.find<Timeline>(semaphore)) objects.push_back(handleBits(semaphore));
    }
  }
  if (!isLate && !threads.isBehind(queue, objects)) {
    return submitNow<Submit>(device, queue, infos, fence);
  }
  const auto copy = std::make_shared<Submission<Submit, Info>>(device, queue, infos, fence);
  threads.add(queue, {[copy] { copy->run(); }, std::move(objects)});
  return VK_SUCCESS;
}

VkResult bindSparse(Device& device, VkQueue queue, uint32_t count, const VkBindSparseInfo* infos,
                    VkFence fence) {
  return submit<&DeviceDispatch::QueueBindSparse>(device, queue, std::span(infos, count), fence);
}

void noteInheritance(CommandBuffer& buffer, VkCommandBufferBeginInfo& info) {
  if (!buffer.isSecondary) return;
  buffer.recordingData.get<Cuts>().inherited.emplace(*info.pInheritanceInfo).pNext = nullptr;
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Submitters>();
  device.services.get<QueueThreads>();
  device.service<Synchronization>() = {submit<&DeviceDispatch::QueueSubmit>,
                                       submit<&DeviceDispatch::QueueSubmit2>};
  hook<&DeviceDispatch::QueueBindSparse, bindSparse>(device);
  hook<&DeviceDispatch::CreateSemaphore, createSemaphore>(device);
  hookDestruction<&DeviceDispatch::DestroySemaphore, Timeline>(device);
  hookWaits(device);
  device.onBegin.emplace_back(noteInheritance);
}

}  // namespace

extern const Implementation kSubmissions{.attach = attach};

}  // namespace underpass::layer
