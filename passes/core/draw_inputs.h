#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "passes/core/state.h"

// The contract between rewritten shaders and the layer for values that change with each draw. They
// arrive as vertex attributes with a stride of 0, which takes no descriptor set and no push
// constant.
namespace underpass::passes {

// An attribute of two words. Indirect commands hold them in this order too.
struct DrawBases {
  uint32_t vertex = 0;
  uint32_t instance = 0;

  bool operator==(const DrawBases&) const = default;
};

// An attribute of four words.
struct DrawValues {
  uint32_t planeTableLow = 0;  // The device address of a PlaneTable.
  uint32_t planeTableHigh = 0;
  uint32_t patchVertices = 0;
  uint32_t drawIndex = 0;

  bool operator==(const DrawValues&) const = default;
};

struct alignas(16) PlaneTable {
  std::array<std::array<float, 4>, kMaxDistances> planes{};
  uint32_t mask = 0;

  bool operator==(const PlaneTable&) const = default;
};

// What a pipeline's shaders expect.
struct DrawInputs {
  std::optional<uint32_t> basesLocation;
  std::optional<uint32_t> valuesLocation;
  std::optional<uint32_t> limitsLocation;  // Of the VertexLimits,
  uint32_t limitedLocations = 0;           // for a shader that reads these attributes.
  bool readsPlanes = false;
  bool readsDrawIndex = false;

  bool any() const { return basesLocation || valuesLocation || limitsLocation; }
  bool takes(uint32_t location) const {
    return location == basesLocation || location == valuesLocation || location == limitsLocation;
  }
};

}  // namespace underpass::passes
