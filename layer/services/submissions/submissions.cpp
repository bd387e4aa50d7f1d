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

// A copy of one batch, which its queue's thread submits.
template <auto Submit, class Info>
class Submission {
 public:
  Submission(Device& device, VkQueue queue, const Info& info, VkFence fence)
      : device_(device),
        threads_(device.service<QueueThreads>()),
        queue_(queue),
        fence_(fence),
        copier_(device.log),
        batch_(copier_.copyDeep(info)) {}

  void run() noexcept {
    if constexpr (!std::is_same_v<Info, VkBindSparseInfo>) attempt([&] { sendLateWork(batch_); });
    // Even after a failure, so that nothing waits for ever.
    attempt([&] { send(batch_, fence_); });
  }

 private:
  void send(const Info& info, VkFence fence) const {
    const std::lock_guard lock(threads_.mutexOf(queue_));
    require(submitNow<Submit, Info>(device_, queue_, {&info, 1}, fence));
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
      send(partOf(copier_, batch, some, true, false), fence);
      batch = partOf(copier_, batch, {}, false, true);
    });
  }

  template <class Work>
  void attempt(Work work) noexcept {
    std::string cause;
    const VkResult result = shielded([&] {
      try {
        work();
      } catch (const ir::Error& error) {
        cause = error.message;
        return VK_ERROR_UNKNOWN;
      }
      return VK_SUCCESS;
    });
    if (result == VK_SUCCESS || threads_.isLost.exchange(true)) return;
    shielded([&] {
      if (cause.empty()) cause = "the driver fails, or has no memory for it";
      device_.log.error("the device is lost, since a submission cannot be made: " + cause +
                        " (VkResult " + std::to_string(result) + ")");
    });
  }

  Device& device_;
  QueueThreads& threads_;
  VkQueue queue_;
  VkFence fence_;
  Copier copier_;
  Info batch_;
};

template <auto Submit, class Info>
VkResult submit(Device& device, VkQueue queue, std::span<const Info> infos, VkFence fence) {
  QueueThreads& threads = device.service<QueueThreads>();
  if (!threads.mayBeNeeded) return submitNow<Submit>(device, queue, infos, fence);
  if (threads.isLost) return VK_ERROR_DEVICE_LOST;
  // Each batch is a task, since another queue may wait for one and be awaited by the next.
  const Info nothing{kStructureType<Info>};
  const std::span batches = infos.empty() ? std::span(&nothing, 1) : infos;
  auto fenceOf = [&](const Info& it) { return &it == &batches.back() ? fence : VK_NULL_HANDLE; };
  auto objectsOf = [&](const Info& it) {
    std::vector<uint64_t> objects;
    if (fenceOf(it) != VK_NULL_HANDLE) objects.push_back(handleBits(fence));
    for (VkSemaphore semaphore : semaphoresOf(it)) {
      if (!device.objects.find<Timeline>(semaphore)) objects.push_back(handleBits(semaphore));
    }
    return objects;
  };
  if (std::ranges::none_of(batches, [&](const Info& it) {
        return familyIfLate(device, it) || threads.isBehind(queue, objectsOf(it));
      })) {
    return submitNow<Submit>(device, queue, infos, fence);
  }
  for (const Info& it : batches) {
    const auto copy = std::make_shared<Submission<Submit, Info>>(device, queue, it, fenceOf(it));
    threads.add(queue, {[copy] { copy->run(); }, objectsOf(it)});
  }
  return VK_SUCCESS;
}

VkResult bindSparse(Device& device, VkQueue queue, uint32_t count, const VkBindSparseInfo* infos,
                    VkFence fence) {
  return submit<&DeviceDispatch::QueueBindSparse>(device, queue, std::span(infos, count), fence);
}

void noteInheritance(CommandBuffer& buffer, VkCommandBufferBeginInfo& info) {
  if (!buffer.isSecondary) return;
  Cuts& cuts = buffer.recordingData.get<Cuts>();
  VkCommandBufferInheritanceInfo& own = cuts.inherited.emplace(*info.pInheritanceInfo);
  const auto* predicate = find<VkCommandBufferInheritanceConditionalRenderingInfoEXT>(
      std::exchange(own.pNext, nullptr));
  if (predicate && predicate->conditionalRenderingEnable) {
    own.pNext = &cuts.inheritedPredicate.emplace(predicate->sType, nullptr, VK_TRUE);
  }
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Resubmission>().isUnsafe = device.offer.driver().has("keeps_freed_addresses");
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
