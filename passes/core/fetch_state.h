#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace underpass::passes {

enum class NumberKind : uint8_t {
  Unsigned,
  Signed,
  Unorm,
  Snorm,
  Uscaled,
  Sscaled,
  Float,
  Srgb,
  SharedExponent
};

// Some bits of a vertex's attribute.
struct BitField {
  uint16_t first = 0;
  uint16_t width = 0;  // 0 for a component that the format lacks.

  auto operator<=>(const BitField&) const = default;
};

// How one location is fetched. A format of 64-bit numbers counts as words.
struct VertexFormat {
  uint32_t location = 0;
  uint32_t bytes = 0;
  NumberKind kind = NumberKind::Float;
  std::array<BitField, 4> fields{};
  bool isAligned = true;            // To words, in every vertex.
  std::optional<uint32_t> divisor;  // If it advances with the instance.

  auto operator<=>(const VertexFormat&) const = default;
};

// What shaders that fetch their own vertices are compiled for, beyond the pipeline's state.
struct FetchState {
  bool forbidsFusing = false;
  bool joinsLines = false;                // Into strips, along which a stipple runs on.
  std::optional<uint32_t> patchVertices;  // A dynamic size, for a plan that needs it.
  // A location that is not listed has aligned words for each vertex, as many as the draw says.
  std::vector<VertexFormat> formats;

  auto operator<=>(const FetchState&) const = default;
};

}  // namespace underpass::passes
