#include "layer/driver_facts.h"

#include <algorithm>

#include "layer/vulkan/driver_failure.h"
#include "layer/vulkan/enumerate.h"

namespace underpass::layer {
namespace {

// A driver that has one of these features' extensions must have the feature. So each starts as
// true, since a loader that only imitates the query leaves it alone.
void askForNewerFeatures(const InstanceDispatch& next, VkPhysicalDevice physicalDevice,
                         DriverFacts& driver) {
  const auto query = driver.usableVersion >= VK_API_VERSION_1_1
                         ? next.GetPhysicalDeviceFeatures2
                         : next.GetPhysicalDeviceFeatures2KHR;
  auto ask = [&]<class Features>(VkStructureType type, VkBool32 Features::*bit, uint32_t version,
                                 const char* extension) {
    if (!query || (driver.usableVersion < version && !driver.hasExtension(extension))) return false;
    Features features{type};
    features.*bit = VK_TRUE;
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features};
    query(physicalDevice, &all);
    return features.*bit == VK_TRUE;
  };
  driver.demote =
      ask(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
          &VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures::shaderDemoteToHelperInvocation,
          VK_API_VERSION_1_3, VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME);
  driver.native[kDrawParameters] =
      driver.hasExtension(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME) ||
      ask(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES,
          &VkPhysicalDeviceShaderDrawParametersFeatures::shaderDrawParameters, VK_API_VERSION_1_1,
          VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME);
  // Last, since the application gets nothing else from the higher version.
  if (driver.properties.apiVersion >= kLeastInstanceVersion &&
      !driver.hasExtension(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
    driver.usableVersion = std::max(driver.usableVersion, kLeastInstanceVersion);
  }
  driver.deviceAddresses = ask(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                               &VkPhysicalDeviceBufferDeviceAddressFeatures::bufferDeviceAddress,
                               VK_API_VERSION_1_2, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) &&
                           (driver.usableVersion >= VK_API_VERSION_1_1 ||
                            driver.hasExtension(VK_KHR_DEVICE_GROUP_EXTENSION_NAME));
}

bool isMesa(const InstanceDispatch& next, VkPhysicalDevice physicalDevice,
            const DriverFacts& driver) {
  const auto query = driver.usableVersion >= VK_API_VERSION_1_1
                         ? next.GetPhysicalDeviceProperties2
                         : next.GetPhysicalDeviceProperties2KHR;
  if (!query || !driver.hasExtension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) return false;
  VkPhysicalDeviceDriverProperties names{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &names};
  query(physicalDevice, &all);
  return std::string_view(names.driverInfo).starts_with("Mesa ");
}

}  // namespace

bool DriverFacts::hasExtension(std::string_view name) const {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
    return extension.extensionName == name;
  });
}

DriverFacts askDriver(const InstanceDispatch& next, VkPhysicalDevice physicalDevice,
                      uint32_t applicationVersion) {
  DriverFacts driver;
  next.GetPhysicalDeviceProperties(physicalDevice, &driver.properties);
  next.GetPhysicalDeviceFeatures(physicalDevice, &driver.features);
  next.GetPhysicalDeviceMemoryProperties(physicalDevice, &driver.memory);
  fetchAll(driver.queueFamilies, [&](uint32_t* count, auto out) {
    next.GetPhysicalDeviceQueueFamilyProperties(physicalDevice, count, out);
    return VK_SUCCESS;
  });
  const VkResult listed = fetchAll(driver.extensions, [&](uint32_t* count, auto out) {
    return next.EnumerateDeviceExtensionProperties(physicalDevice, nullptr, count, out);
  });
  if (listed < VK_SUCCESS) throw DriverFailure{listed};
  driver.usableVersion = std::min(applicationVersion, driver.properties.apiVersion);
  driver.native[kClipDistance] = driver.features.shaderClipDistance;
  driver.native[kCullDistance] = driver.features.shaderCullDistance;
  driver.native[kGeometryShader] = driver.features.geometryShader;
  driver.native[kTessellationShader] = driver.features.tessellationShader;
  driver.isMesa = isMesa(next, physicalDevice, driver);
  askForNewerFeatures(next, physicalDevice, driver);
  return driver;
}

}  // namespace underpass::layer
