#include "layer/core/format_promises.h"

#include <algorithm>

namespace underpass::layer {

FormatPromises::LiveDevice::LiveDevice(FormatPromises& promises, VkPhysicalDevice physicalDevice,
                                       const Offer& offer)
    : promises_(promises), physicalDevice_(physicalDevice), offer_(offer) {
  const std::lock_guard lock(promises.mutex_);
  promises.states_[physicalDevice].devices.insert(&offer);
}

FormatPromises::LiveDevice::~LiveDevice() {
  const std::lock_guard lock(promises_.mutex_);
  promises_.states_.find(physicalDevice_)->second.devices.erase(&offer_);
}

bool FormatPromises::make(VkPhysicalDevice physicalDevice, const Description& feature) {
  const std::lock_guard lock(mutex_);
  State& state = states_[physicalDevice];
  auto emulates = [&](const Offer* it) { return it->emulates(feature.name); };
  if (!state.devices.empty() && std::ranges::none_of(state.devices, emulates)) return false;
  state.promised.insert(&feature);
  return true;
}

std::set<const Description*> FormatPromises::madeFor(VkPhysicalDevice physicalDevice) const {
  const std::lock_guard lock(mutex_);
  return states_[physicalDevice].promised;
}

}  // namespace underpass::layer
