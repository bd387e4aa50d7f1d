#pragma once

#include "layer/services/prepass/script.h"

namespace underpass::layer {

// No job has more vertices. One group sums each job's counts, and PanVK on Bifrost has a fixed 144
// MB for the varyings of an indirect draw.
inline constexpr uint32_t kMostVerticesInJob = 1 << 18;

struct Primitives {
  Stream stream{};
  BufferPlace indices;
  uint32_t vertices = 0;
  uint32_t count = 0;                // With a total, the most that there can be.
  std::optional<BufferPlace> total;  // A Total that the GPU writes.
};

// Their Total, which is made if the host knows the number.
inline BufferPlace totalOf(CommandBuffer& buffer, const Primitives& primitives) {
  return primitives.total ? *primitives.total : upload(buffer, Total{{}, primitives.count});
}

// Some consecutive primitives of one draw, on their way from level to level.
struct Piece {
  size_t step;
  const StoredCommand* draw;
  StageJob job;  // The vertex shader's.
  uint32_t instances;
  Primitives primitives;
  const std::byte* levels = nullptr;  // Those of its patches, once the control shader has run.
};

}  // namespace underpass::layer
