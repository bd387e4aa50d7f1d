#include "layer/state/instance.h"

namespace underpass::layer {
namespace {

// The loader refuses a device that asks for one of these, and we never hear of it.
void logHidden(const Capabilities& capabilities, const Log& log) {
  std::string names;
  for (const VkExtensionProperties& extension : capabilities.driver().extensions) {
    if (capabilities.hidesExtension(extension.extensionName))
      names.append(" ").append(extension.extensionName);
  }
  if (!names.empty()) log.info(capabilities.driver().properties.deviceName + (": hidden:" + names));
}

}  // namespace

const Capabilities& Instance::capabilities(VkPhysicalDevice physicalDevice) {
  std::unique_lock lock(mutex_);
  if (const auto found = capabilities_.find(physicalDevice); found != capabilities_.end()) {
    return found->second;
  }
  lock.unlock();
  DriverFacts driver = askDriver(next, physicalDevice, apiVersion);
  lock.lock();
  const auto [place, isFirst] =
      capabilities_.try_emplace(physicalDevice, std::move(driver), settings);
  lock.unlock();
  if (isFirst) logHidden(place->second, log);
  return place->second;
}

}  // namespace underpass::layer
