#pragma once

#include "layer/driver_facts.h"
#include "layer/settings/settings.h"
#include "passes/core/state.h"

namespace underpass::layer {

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
  // An emulated stage that a device does not enable costs it nothing.
  Capabilities forDevice(const VkPhysicalDeviceFeatures& enabled) const;
  // For a device that enables VK_UNDERPASS_clip_planes.
  Capabilities withPlanesExtension() const;

  const DriverFacts& driver() const { return driver_; }
  // "clip_distance native, cull_distance emulated"
  std::string describe() const;
  passes::Target target() const;

  // Whether the application is offered the feature in the driver's place.
  bool emulates(Feature feature) const { return support_[feature] >= Support::Emulated; }
  // Whether the driver is kept from it: also when only our own lowerings use it.
  bool alwaysLowers(Feature feature) const;
  // Whether any pipeline can have it lowered. Filters may choose some, and leave others native.
  bool lowers(Feature feature) const;
  // Whether our lowerings use the driver's own.
  bool borrows(Feature feature) const {
    return usedByLowerings_[feature] && !alwaysLowers(feature);
  }
  bool lowersDistances() const { return lowers(kClipDistance) || lowers(kCullDistance); }
  bool canInterpolateAtSample() const;
  bool hasPlanesExtension() const { return planesExtension_; }
  bool rewritesShaders() const;
  // Whether any shader can need values that change with each draw, or any draw be left out.
  bool feedsDraws() const;
  bool canFeedDraws() const;
  // Whether render passes are held back, so that work can run in compute before them.
  bool holdsPasses() const;
  bool writesLayers() const;
  bool usesDeviceAddresses() const { return planesExtension_ || holdsPasses(); }

  // Whatever could carry a shader or a draw past the layer is hidden.
  bool hidesExtension(std::string_view name) const;
  std::vector<VkExtensionProperties> ownExtensions() const;
  std::vector<VkExtensionProperties> extensions() const;
  void advertise(VkPhysicalDeviceFeatures& features) const;
  void advertise(VkPhysicalDeviceFeatures2& features) const;
  void advertise(VkQueueFamilyProperties& family) const;
  void advertise(VkPhysicalDeviceProperties& properties) const;
  void advertise(VkPhysicalDeviceProperties2& properties) const;

 private:
  void leaveToDriver(Feature feature);
  bool isUnfollowed(std::string_view extension) const;

  DriverFacts driver_;
  PerFeature<Support> support_{};
  PerFeature<bool> usedByLowerings_{};
  passes::Lowerings lowerings_;
  passes::PerTreatment<bool> treatments_{};
  bool exactClipping_;
  bool filtersLowerings_;
  bool usesFolders_;  // To dump or to replace.
  bool planesExtension_ = false;
};

}  // namespace underpass::layer
