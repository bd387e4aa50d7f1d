#pragma once

#include <string_view>
#include <vector>

#include "layer/feature.h"
#include "layer/vulkan/dispatch.h"

namespace underpass::layer {

// The driver is asked for this even if the application asks for less, since some have device
// addresses only as a part of it.
inline constexpr uint32_t kLeastInstanceVersion = VK_API_VERSION_1_2;

// What the layers below us report of a physical device.
struct DriverFacts {
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceFeatures features{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> queueFamilies;
  std::vector<VkExtensionProperties> extensions;
  // The lower of the device's and the application's, unless device addresses need more.
  uint32_t usableVersion = 0;
  PerFeature<bool> native{};
  bool isMesa = false;
  bool demote = false;
  bool deviceAddresses = false;

  bool hasExtension(std::string_view name) const;
};

DriverFacts askDriver(const InstanceDispatch& next, VkPhysicalDevice physicalDevice,
                      uint32_t applicationVersion);

}  // namespace underpass::layer
