#pragma once

#include <string_view>
#include <vector>

#include "layer/feature.h"
#include "layer/vulkan/dispatch.h"

namespace underpass::layer {

// What the layers below us report of a physical device.
struct DriverFacts {
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceFeatures features{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> queueFamilies;
  std::vector<VkExtensionProperties> extensions;
  uint32_t usableVersion = 0;  // The lower of the device's and the application's.
  PerFeature<bool> native{};
  bool demote = false;
  bool deviceAddresses = false;

  bool hasExtension(std::string_view name) const;
};

DriverFacts askDriver(const InstanceDispatch& next, VkPhysicalDevice physicalDevice,
                      uint32_t applicationVersion);

}  // namespace underpass::layer
