#pragma once

#include <bitset>
#include <optional>

#include "ir/interface.h"

namespace underpass::passes {

// What one side of an interface between two stages has taken.
struct Occupancy {
  static constexpr ir::Word kMaxLocations = 256;

  std::bitset<kMaxLocations> locations;
  ir::Word builtInComponents = 0;

  ir::Word components() const {
    return 4 * static_cast<ir::Word>(locations.count()) + builtInComponents;
  }
};

Occupancy occupancy(ir::Module& module, const ir::Interface& interface, bool outputs);

// Hands out, lowest first, the locations that are free on both sides.
class LocationAllocator {
 public:
  LocationAllocator(const Occupancy& producer, const Occupancy& consumer, ir::Word maxComponents);

  std::optional<ir::Word> take();
  ir::Word limit() const { return limit_; }

 private:
  std::bitset<Occupancy::kMaxLocations> taken_;
  ir::Word limit_;
};

}  // namespace underpass::passes
