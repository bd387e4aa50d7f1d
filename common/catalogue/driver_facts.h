#pragma once

#include <string_view>
#include <vector>

#include "common/vk/registry.h"

namespace underpass {

// The driver is asked for this even if the application asks for less, since some have device
// addresses only as a part of it.
inline constexpr uint32_t kLeastInstanceVersion = VK_API_VERSION_1_2;

// What a physical device reports. `dispatch` must outlive it.
class DriverFacts {
 public:
  DriverFacts(const InstanceDispatch& dispatch, VkPhysicalDevice handle,
              uint32_t applicationVersion);

  // `name` is an extension, a feature, a property, or one of the facts in driver_facts.cpp.
  bool has(std::string_view name) const;
  // The first struct with this feature or property that the driver knows. Null if there is none.
  const Field* fieldNamed(std::string_view name) const;
  uint32_t valueOf(std::string_view name) const;
  VkFormatProperties propertiesOf(VkFormat format) const;

  VkResult result;  // Of listing the extensions.
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceFeatures features{};
  VkPhysicalDeviceMemoryProperties memory{};
  VkPhysicalDeviceDriverProperties names{};  // Empty on old drivers.
  std::vector<VkQueueFamilyProperties> queueFamilies;
  std::vector<VkExtensionProperties> extensions;
  // The lower of the device's and the application's, unless device addresses need more.
  uint32_t usableVersion = 0;

 private:
  void query(VkPhysicalDeviceFeatures2& all) const;
  void query(VkPhysicalDeviceProperties2& all) const;

  const InstanceDispatch* dispatch_;
  VkPhysicalDevice handle_;
};

}  // namespace underpass
