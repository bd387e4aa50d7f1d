#include "layer/state/instance.h"

#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

std::string textOf(uint32_t version) {
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version));
}

// The loader refuses a device that asks for one of these, and we never hear of it.
void logHidden(const Capabilities& capabilities, const Log& log) {
  const VkPhysicalDeviceProperties& driver = capabilities.driver().properties;
  VkPhysicalDeviceProperties shown = driver;
  capabilities.advertise(shown);
  std::string unfollowed;
  std::string unknown =
      shown.apiVersion < driver.apiVersion ? " Vulkan " + textOf(driver.apiVersion) : "";
  for (const VkExtensionProperties& extension : capabilities.driver().extensions) {
    const char* name = extension.extensionName;
    if (!capabilities.hidesExtension(name)) continue;
    (isKnownExtension(name) ? unfollowed : unknown).append(" ").append(name);
  }
  const std::string device = driver.deviceName;
  if (!unfollowed.empty()) log.info(device + ": hidden:" + unfollowed);
  if (unknown.empty()) return;
  log.warning(device + " is newer than this build, which has the headers of Vulkan " +
              textOf(VK_HEADER_VERSION_COMPLETE) + "." + std::to_string(VK_HEADER_VERSION) +
              "; hidden:" + unknown);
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
