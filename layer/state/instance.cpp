#include "layer/state/instance.h"

#include "layer/vulkan/enumerate.h"

namespace underpass::layer {

const Capabilities& Instance::capabilities(VkPhysicalDevice physicalDevice) {
  std::unique_lock lock(mutex_);
  if (const auto found = capabilities_.find(physicalDevice); found != capabilities_.end()) {
    return found->second;
  }
  lock.unlock();
  DriverFacts driver = askDriver(physicalDevice);
  lock.lock();
  return capabilities_.try_emplace(physicalDevice, std::move(driver), settings).first->second;
}

DriverFacts Instance::askDriver(VkPhysicalDevice physicalDevice) const {
  DriverFacts driver;
  next.GetPhysicalDeviceProperties(physicalDevice, &driver.properties);
  next.GetPhysicalDeviceFeatures(physicalDevice, &driver.features);
  const VkResult listed = fetchAll(driver.extensions, [&](uint32_t* count, auto out) {
    return next.EnumerateDeviceExtensionProperties(physicalDevice, nullptr, count, out);
  });
  if (listed < VK_SUCCESS) throw std::bad_alloc();  // It has no other way to fail.
  driver.usableVersion = std::min(apiVersion, driver.properties.apiVersion);

  if (driver.usableVersion < VK_API_VERSION_1_3 &&
      !driver.hasExtension(VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME)) {
    return driver;
  }
  // The feature is mandatory then, and a loader that only imitates this query leaves it alone.
  VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, nullptr,
      VK_TRUE};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &demote};
  const auto query = driver.usableVersion >= VK_API_VERSION_1_1
                         ? next.GetPhysicalDeviceFeatures2
                         : next.GetPhysicalDeviceFeatures2KHR;
  if (query) query(physicalDevice, &features);
  driver.demote = query && demote.shaderDemoteToHelperInvocation;
  return driver;
}

}  // namespace underpass::layer
