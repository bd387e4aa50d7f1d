#include "layer/services/submissions/late_submitter.h"

namespace underpass::layer {

LateSubmitter::LateSubmitter(Device& device, VkQueue queue, uint32_t family)
    : device_(device), queue_(queue), family_(family) {
  const VkCommandPoolCreateInfo info{kStructureType<VkCommandPoolCreateInfo>, nullptr,
                                     VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, family};
  VkCommandPool pool = VK_NULL_HANDLE;
  require(device.driver.CreateCommandPool(device.handle, &info, nullptr, &pool));
  ofPool_ = device.destroyer(device.driver.DestroyCommandPool, pool_ = pool);
}

LateSubmitter::~LateSubmitter() {
  for (const Flight& flight : flights_) {
    if (!flight.isPending) continue;
    device_.driver.WaitForFences(device_.handle, 1, &flight.fence, VK_TRUE, UINT64_MAX);
  }
}

void LateSubmitter::submit(std::span<const VkCommandBuffer> buffers, const Send& sendWith) {
  const DeviceDispatch& driver = device_.driver;
  flights_.remove_if([&](const Flight& it) {
    return !it.isPending || driver.GetFenceStatus(device_.handle, it.fence) == VK_SUCCESS;
  });
  Flight& flight = flights_.emplace_back();
  const VkFenceCreateInfo info{kStructureType<VkFenceCreateInfo>};
  require(driver.CreateFence(device_.handle, &info, nullptr, &flight.fence));
  flight.ofFence = device_.destroyer(driver.DestroyFence, flight.fence);
  send_ = &sendWith;
  unsent_.clear();
  for (VkCommandBuffer handle : buffers) {
    unsent_.push_back(handle);
    for (const Cut& cut : cutsOf(*device_.objects.find<CommandBuffer>(handle))) {
      flight.recordings.push_back(
          std::make_unique<CommandBuffer>(device_, begin(), pool_, family_, false));
      inherited = {};
      cut.work(*this);
      end();
      unsent_.push_back(cut.rest);
    }
  }
  send();
}

VkCommandBuffer LateSubmitter::begin() {
  VkCommandBuffer made =
      beginOwnCommandBuffer(device_, pool_, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, nullptr);
  flights_.back().commandBuffers.emplace_back(
      [this, made] { device_.driver.FreeCommandBuffers(device_.handle, pool_, 1, &made); });
  return made;
}

void LateSubmitter::end() {
  require(device_.driver.EndCommandBuffer(buffer().handle));
  unsent_.push_back(buffer().handle);
}

void LateSubmitter::send() {
  (*send_)(unsent_, flights_.back().fence);
  flights_.back().isPending = true;
  unsent_.clear();
}

void LateSubmitter::wait() {
  end();
  send();
  Flight& flight = flights_.back();
  require(device_.driver.WaitForFences(device_.handle, 1, &flight.fence, VK_TRUE, UINT64_MAX));
  flight.isPending = false;
  require(device_.driver.ResetFences(device_.handle, 1, &flight.fence));
  flight.commandBuffers.clear();
  buffer().handle = begin();
}

}  // namespace underpass::layer
