#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

namespace underpass {
struct DeviceDispatch;
}

namespace underpass::layer {

class DeviceRequest;
class Offer;
struct Device;
struct SuppliedFormats;

// What a feature or service does beyond its description. The folder `a_b` defines one as `kAB`, in
// a_b.cpp. Each function is optional, and is called only while the folder is in use.
struct Implementation {
  // Changes the answer to a query: a VkPhysicalDeviceFeatures2 or VkPhysicalDeviceProperties2.
  void (*advertise)(const Offer& offer, void* answer) = nullptr;
  // Turns on what it needs of the driver.
  void (*request)(const Offer& offer, DeviceRequest& request) = nullptr;
  // Adds its hooks, steps and state to a new device. `info` is what the driver got.
  void (*attach)(Device& device, const VkDeviceCreateInfo& info) = nullptr;
  // Answers the queries about formats that it supplies.
  const SuppliedFormats* formats = nullptr;
  // Finds one of its commands that the driver need not have. An instance asks every folder.
  PFN_vkVoidFunction (*findCommand)(const DeviceDispatch& hooks, std::string_view name) = nullptr;
};

}  // namespace underpass::layer
