#include "layer/services/prepass/topology.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "ir/error.h"
#include "passes/prepass/contract.h"

namespace underpass::layer {
namespace {

using namespace passes::prepass;
using Codes = std::array<uint32_t, 6>;

constexpr uint32_t at(uint32_t distance) { return distance + kCornerBias; }

// The order keeps both the winding and the provoking vertex.
Codes codesOf(VkPrimitiveTopology topology, bool isOdd, bool provokesLast) {
  if (topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN) {
    return provokesLast ? Codes{kCornerCentre, at(1), at(2)} : Codes{at(1), at(2), kCornerCentre};
  }
  if (topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP && isOdd) {
    return provokesLast ? Codes{at(1), at(0), at(2)} : Codes{at(0), at(2), at(1)};
  }
  if (topology != VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY) {
    return {at(0), at(1), at(2), at(3), at(4), at(5)};
  }
  if (!isOdd) return {at(0), kCornerBefore, at(2), kCornerAfter, at(4), at(3)};
  return provokesLast ? Codes{at(2), kCornerBefore, at(0), at(3), at(4), kCornerAfter}
                      : Codes{at(0), at(3), at(4), kCornerAfter, at(2), kCornerBefore};
}

}  // namespace

Topology::Topology(VkPrimitiveTopology topology, uint32_t patchVertices, uint32_t corners,
                   bool provokesLast)
    : corners(corners),
      isPatch(corners == 0),
      isFan(topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN),
      reachesBack(topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY) {
  if (isPatch) {
    this->corners = firstRun = step = patchVertices;
    return;
  }
  constexpr std::pair<uint32_t, uint32_t> kRuns[] = {{1, 1}, {2, 2}, {2, 1}, {3, 3}, {3, 1},
                                                     {3, 1}, {4, 4}, {4, 1}, {6, 6}, {6, 2}};
  if (static_cast<size_t>(topology) >= std::size(kRuns)) {
    ir::unsupported("a draw has no topology that its shaders can take");
  }
  std::tie(firstRun, step) = kRuns[topology];
  const Codes even = codesOf(topology, false, provokesLast);
  const Codes odd = codesOf(topology, true, provokesLast);
  for (uint32_t i = 0; i < corners; ++i) {
    // Without a geometry shader the adjacent vertices are left out.
    const uint32_t own = corners >= firstRun ? i : corners == 2 ? i + 1 : 2 * i;
    evenCorners |= even[std::min(own, firstRun - 1)] << 4 * i;
    oddCorners |= odd[std::min(own, firstRun - 1)] << 4 * i;
  }
}

uint32_t Topology::positionOf(uint32_t primitive, uint32_t primitives, uint32_t corner) const {
  const uint32_t first = primitive * step;
  if (isPatch) return first + corner;
  switch (const uint32_t code = (primitive % 2 ? oddCorners : evenCorners) >> 4 * corner & 15) {
    case kCornerCentre: return 0;
    case kCornerBefore: return primitive == 0 ? 1 : first - 2;
    case kCornerAfter: return first + (primitive + 1 == primitives ? 5 : 6);
    default: return first + code - kCornerBias;
  }
}

bool MeshAssembler::hasMore() {
  while (inStrip_ == topology_.primitivesIn(static_cast<uint32_t>(strip_.size()))) {
    if (rest_.empty()) return false;
    strip_ = {rest_.begin(), std::ranges::find(rest_, restart_)};
    rest_ = rest_.subspan(std::min(strip_.size() + 1, rest_.size()));
    inStrip_ = 0;
  }
  return true;
}

Mesh MeshAssembler::next(uint32_t mostVertices) {
  Mesh mesh{inAll_};
  // Primitives share only vertices that lie close together, or the centre of a fan.
  constexpr uint32_t kRecent = 16;
  std::array<std::pair<const uint32_t*, uint32_t>, kRecent + 1> numbers{};
  while (hasMore() &&
         (mesh.primitives == 0 || mesh.indices.size() + topology_.corners <= mostVertices)) {
    // A stipple would start anew where a strip is cut.
    if (inStrip_ == 0 && mesh.primitives > 0 && mesh.indices.size() + strip_.size() > mostVertices)
      break;
    const uint32_t primitives = topology_.primitivesIn(static_cast<uint32_t>(strip_.size()));
    for (uint32_t corner = 0; corner < topology_.corners; ++corner) {
      const uint32_t position = topology_.positionOf(inStrip_, primitives, corner);
      auto& [index, number] = numbers[position == 0 ? kRecent : position % kRecent];
      if (std::exchange(index, &strip_[position]) != &strip_[position]) {
        number = static_cast<uint32_t>(mesh.indices.size());
        mesh.indices.push_back(*index);
      }
      mesh.corners.push_back(number);
    }
    ++mesh.primitives;
    ++inStrip_;
    ++inAll_;
  }
  return mesh;
}

}  // namespace underpass::layer
