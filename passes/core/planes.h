#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ir/error.h"
#include "passes/core/state.h"

// A request for user clip planes.
namespace underpass::passes {

using Plane = std::array<float, 4>;

// An output, by location or by name. With neither, Position is meant.
struct ClipVertex {
  std::optional<uint32_t> location;
  std::string name;

  bool isPosition() const { return !location && name.empty(); }
  bool operator==(const ClipVertex&) const = default;
};

struct ClipPlanes {
  std::vector<Plane> planes;
  uint32_t mask = 0;
  // Each draw brings its own planes and mask, and `mask` limits which of them count.
  bool perDraw = false;
  // Whether a shader with clip distances of its own gets the planes after those.
  bool append = false;
  ClipVertex clipVertex;

  bool operator==(const ClipPlanes&) const = default;
};

constexpr uint32_t maskOfFirst(size_t count) { return (1U << count) - 1; }

// Why the request is contradictory or impossible; empty if it is not.
std::string faultOf(const ClipPlanes& request);
std::string tooManyPlanes();

}  // namespace underpass::passes
