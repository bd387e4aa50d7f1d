#pragma once

#include <memory>
#include <set>
#include <string>

#include "common/catalogue/catalogue.h"
#include "common/catalogue/driver_facts.h"
#include "common/settings/settings.h"

namespace underpass::layer {

// Decides, from the catalogue, what a physical device looks like through the layer and which
// features and services are in use. Queries and device creation all follow it. Names are the
// catalogue's.
class Offer {
 public:
  Offer(DriverFacts driver, const Settings& settings);
  // What a device does not enable costs it nothing.
  Offer forDevice(const VkDeviceCreateInfo& info) const;

  const DriverFacts& driver() const { return *driver_; }
  std::vector<Clause> clausesOf(const Description& description, Verb verb) const;
  const Clause* unmetNeed(const Description& description) const;

  // Of a feature: whether the application can have it.
  bool holds(std::string_view fact) const;
  bool isNative(std::string_view feature) const { return stateOf(feature).isNative; }
  // Whether the application is offered the feature in the driver's place.
  bool emulates(std::string_view feature) const { return stateOf(feature).isEmulated; }
  // Whether a device's application has enabled it.
  bool isEnabled(std::string_view feature) const { return stateOf(feature).isEnabled; }
  // For a feature: whether any pipeline can have it lowered. Filters may leave others native.
  bool uses(std::string_view name) const { return stateOf(name).use != Use::Never; }
  // Whether the driver is kept from it: also when only the layer's own lowerings need it.
  bool alwaysLowers(std::string_view feature) const { return stateOf(feature).use == Use::Always; }
  // Whether the layer's own lowerings need the driver's.
  bool needsNative(std::string_view feature) const { return stateOf(feature).isNeededNative; }
  // "clip_distance native, cull_distance emulated"
  std::string describe() const;

  // Whatever could carry a shader or a draw past the layer is hidden.
  bool hides(std::string_view extension) const;
  std::vector<VkExtensionProperties> ownExtensions() const;
  std::vector<VkExtensionProperties> extensions() const;
  // `answer` is the driver's VkPhysicalDeviceFeatures2 or VkPhysicalDeviceProperties2.
  void advertise(void* answer) const;

 private:
  enum class Use : uint8_t { Never, InChosenPipelines, Always };
  struct State {
    bool isNative = false;
    bool isEmulated = false;
    bool isEnabled = false;
    Use use = Use::Never;
    bool isNeededNative = false;
  };

  const State& stateOf(std::string_view name) const;
  void settle(const VkDeviceCreateInfo* device);
  bool gainsByPrepass(const VkDeviceCreateInfo& device) const;
  void markUsed(std::set<std::string_view> wanted);
  void collectChanges();

  std::shared_ptr<const DriverFacts> driver_;
  const Settings* settings_;
  std::vector<State> states_;  // In the catalogue's order.
  std::set<std::string_view> hidden_;
  std::set<std::string_view> kept_;
  std::vector<std::pair<const Field*, uint32_t>> changes_;
};

}  // namespace underpass::layer
