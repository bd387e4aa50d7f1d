#pragma once

#include <vulkan/vulkan_core.h>

#include <vector>

#include "layer/settings/settings.h"
#include "passes/state.h"

namespace underpass::layer {

// What the layers below us report of a physical device.
struct DriverFacts {
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceFeatures features{};
  std::vector<VkExtensionProperties> extensions;
  uint32_t usableVersion = 0;  // The lower of the device's and the application's.
  bool demote = false;

  bool hasExtension(std::string_view name) const;
};

enum class Support {
  Absent,
  Native,
  Emulated,
  Forced,  // Emulated although the driver has it.
};

// Decides once what a physical device looks like through the layer. Queries, limits and device
// creation all follow it.
class Capabilities {
 public:
  Capabilities(DriverFacts driver, const Settings& settings);

  const DriverFacts& driver() const { return driver_; }
  bool emulates(Feature feature) const { return support_[feature] >= Support::Emulated; }
  bool emulatesAnything() const;
  // "clip_distance native, cull_distance emulated"
  std::string describe() const;
  passes::Target target() const;

  // While emulating, whatever could carry a shader past the layer is hidden.
  bool hidesExtension(std::string_view name) const;
  void advertise(VkPhysicalDeviceFeatures& features) const;
  void advertise(VkPhysicalDeviceFeatures2& features) const;
  void advertise(VkPhysicalDeviceProperties& properties) const;
  void advertise(VkPhysicalDeviceProperties2& properties) const;

  // Turns the application's request into the driver's: without what we emulate, with what that
  // uses.
  void request(VkPhysicalDeviceFeatures& features) const;

 private:
  bool canInterpolateAtSample() const;

  DriverFacts driver_;
  PerFeature<Support> support_{};
};

}  // namespace underpass::layer
