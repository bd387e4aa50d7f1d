#include "passes/core/planes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace underpass::passes {

std::string tooManyPlanes() {
  return "there can be at most " + std::to_string(kMaxDistances) + " planes";
}

std::string faultOf(const ClipPlanes& request) {
  if (request.planes.size() > kMaxDistances) return tooManyPlanes();
  for (size_t i = 0; i < request.planes.size(); ++i) {
    if (!std::ranges::all_of(request.planes[i], [](float x) { return std::isfinite(x); })) {
      return "plane " + std::to_string(i) + " holds NaN or infinity";
    }
  }
  const size_t highest = std::bit_width(request.mask);
  if (highest > (request.perDraw ? kMaxDistances : request.planes.size())) {
    return "the mask enables plane " + std::to_string(highest - 1) + " (counting from 0), but " +
           (highest > kMaxDistances ? tooManyPlanes() : "that plane is not given");
  }
  if (request.clipVertex.location && !request.clipVertex.name.empty()) {
    return "the clip vertex is given both by location and by name";
  }
  return {};
}

}  // namespace underpass::passes
