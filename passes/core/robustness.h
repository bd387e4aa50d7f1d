#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <spirv/unified1/spirv.hpp>
#include <vector>

// The contract between rewritten shaders and the layer for robust access.
namespace underpass::passes {

// A hidden buffer in a descriptor set, with a word for each descriptor that shaders must check. The
// word of a null descriptor is 0. That of a buffer is its range in bytes.
struct DescriptorTable {
  struct Row {
    uint32_t binding;  // As the application numbers it.
    uint32_t firstWord;

    bool operator==(const Row&) const = default;
  };

  std::optional<uint32_t> firstWordOf(uint32_t number) const {
    const auto found = std::ranges::lower_bound(rows, number, {}, &Row::binding);
    if (found == rows.end() || found->binding != number) return std::nullopt;
    return found->firstWord;
  }
  // A binding with a variable count must stay the last, so the table takes its number.
  uint32_t driverBindingOf(uint32_t number) const { return number + (number == binding); }
  // Any driver has uniform buffers of 16 KiB.
  bool isStorageBuffer() const { return words > 4096; }

  uint32_t binding = 0;
  uint32_t words = 0;
  std::vector<Row> rows;

  bool operator==(const DescriptorTable&) const = default;
};

// The word of a texel buffer is its number of texels, above a bit for a format without alpha.
inline constexpr uint32_t kTexelCountShift = 1;
// That of an image starts with a bit for each component that is 1 in a texel outside it.
inline constexpr uint32_t kImageIsPresent = 1 << 4;
inline constexpr uint32_t kLeastLevelShift = 8;

// Which accesses of a stage must stay in range.
struct RangeChecks {
  bool uniformBuffers = false;  // With texel buffers of the same kind.
  bool storageBuffers = false;
  bool images = false;
  bool vertexInputs = false;

  bool operator==(const RangeChecks&) const = default;
};

struct Robustness {
  static size_t indexOf(spv::ExecutionModel stage) {
    return stage <= spv::ExecutionModelGLCompute ? stage
                                                 : 6 + (stage == spv::ExecutionModelMeshEXT);
  }

  std::vector<std::optional<DescriptorTable>> tables;  // By set. Empty if no set has one.
  std::array<RangeChecks, 8> checks{};
  bool hasNullDescriptors = false;

  bool operator==(const Robustness&) const = default;
};

// The first four words are a vertex attribute. Only a vertex that fails their test reads the rest.
struct VertexLimits {
  static constexpr uint32_t kLocations = 32;

  uint32_t vertices = UINT32_MAX;  // Below these two indices, every attribute is in range.
  uint32_t instances = UINT32_MAX;
  uint32_t addressLow = 0;  // Of this struct.
  uint32_t addressHigh = 0;
  uint32_t perInstance = 0;  // These two have a bit for each location.
  uint32_t withoutAlpha = 0;
  std::array<uint32_t, kLocations> ofLocation{};  // The first index that is out of range.
};

}  // namespace underpass::passes
