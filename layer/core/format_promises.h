#pragma once

#include <map>
#include <mutex>
#include <set>

#include "layer/core/offer.h"

namespace underpass::layer {

// In Vulkan a query alone makes a format usable, and its feature need not be enabled. Yet a device
// that has no use for a feature is to pay nothing. So a device emulates the feature if one of its
// formats has been reported before, and none is reported while only devices without it exist.
class FormatPromises {
 public:
  // Counts while it lasts.
  class LiveDevice {
   public:
    LiveDevice(FormatPromises& promises, VkPhysicalDevice physicalDevice, const Offer& offer);
    LiveDevice(const LiveDevice&) = delete;
    ~LiveDevice();

   private:
    FormatPromises& promises_;
    VkPhysicalDevice physicalDevice_;
    const Offer& offer_;
  };

  // Returns whether the feature's formats may be reported.
  bool make(VkPhysicalDevice physicalDevice, const Description& feature);
  std::set<const Description*> madeFor(VkPhysicalDevice physicalDevice) const;

 private:
  struct State {
    std::set<const Description*> promised;
    std::set<const Offer*> devices;
  };

  mutable std::mutex mutex_;
  mutable std::map<VkPhysicalDevice, State> states_;
};

}  // namespace underpass::layer
