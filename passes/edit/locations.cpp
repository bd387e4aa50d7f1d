#include "passes/edit/locations.h"

#include <algorithm>

#include "ir/types.h"

namespace underpass::passes {

using namespace ir;

Occupancy occupancy(Module& module, const Interface& interface, bool outputs) {
  Occupancy result;
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput != outputs) continue;
    if (item.builtIn && (item.read || item.written)) {
      result.builtInComponents += isComposite(item.type) ? elementCount(module, item.type) : 1;
    }
    if (!item.location) continue;
    const uint64_t end = uint64_t{*item.location} + item.locationCount;
    for (Word i = *item.location; i < end && i < Occupancy::kMaxLocations; ++i) {
      result.locations.set(i);
    }
  }
  return result;
}

LocationAllocator::LocationAllocator(const Occupancy& producer, const Occupancy& consumer,
                                     Word maxComponents)
    : taken_(producer.locations | consumer.locations),
      limit_(std::min(maxComponents / 4, Occupancy::kMaxLocations)) {}

std::optional<Word> LocationAllocator::take() {
  for (Word location = 0; location < limit_; ++location) {
    if (taken_[location]) continue;
    taken_.set(location);
    return location;
  }
  return std::nullopt;
}

}  // namespace underpass::passes
