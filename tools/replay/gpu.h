#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace underpass::tools::replay {

struct GpuIdentity {
  std::string name;
  uint32_t vendorId = 0;
  uint32_t deviceId = 0;
  uint32_t driverVersion = 0;
  std::string apiVersion;

  bool operator==(const GpuIdentity&) const = default;
  std::string describe() const;
};

// Keeps our layer out of the instances that follow, and the user's others in.
void disableOwnLayer();

// An instance, and one of its physical devices.
class Gpu {
 public:
  // Without an index it is the one most like `dumped`. Warns if it is not the same.
  Gpu(uint32_t apiVersion, const GpuIdentity& dumped, std::optional<uint32_t> index);

  VkPhysicalDevice handle() const { return handle_; }
  const GpuIdentity& identity() const { return identity_; }
  // Also those of the enabled layers.
  std::vector<std::string> extensions() const;
  // Fills in one feature struct that has its sType. It stays as it is if the driver lacks it.
  void queryFeatures(VkBaseOutStructure& features) const;

 private:
  std::shared_ptr<VkInstance_T> instance_;
  VkPhysicalDevice handle_ = VK_NULL_HANDLE;
  GpuIdentity identity_;
  PFN_vkGetPhysicalDeviceFeatures2 getFeatures_ = nullptr;
};

}  // namespace underpass::tools::replay
