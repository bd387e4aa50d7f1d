#include "layer/state/instance.h"

namespace underpass::layer {

const Capabilities& Instance::capabilities(VkPhysicalDevice physicalDevice) {
  std::unique_lock lock(mutex_);
  if (const auto found = capabilities_.find(physicalDevice); found != capabilities_.end()) {
    return found->second;
  }
  lock.unlock();
  DriverFacts driver = askDriver(next, physicalDevice, apiVersion);
  lock.lock();
  return capabilities_.try_emplace(physicalDevice, std::move(driver), settings).first->second;
}

}  // namespace underpass::layer
