#pragma once

#include "layer/services/compute/compute.h"
#include "layer/services/prepass/rasterizer_state.h"
#include "passes/prepass/prepass.h"

namespace underpass::layer {

// Kinds of primitive that the driver can draw with the same state.
struct RasterGroup {
  std::vector<const Command*> commands;  // That set it.
  uint32_t kinds = 0;                    // A bit for each,
  uint32_t overlaps = 0;                 // and for each other group that can reach the same pixel.
};

// How one draw's primitives reach a driver that has one viewport, and only fills triangles.
struct Rasterization {
  Rasterization(const Draw& draw, const PrepassPlan& plan, const RasterizerState& state);

  std::vector<RasterGroup> groups;  // None if all is culled.
  uint32_t viewportCount;
  // Else the groups can be drawn one after the other.
  bool mayLackViewports = false;  // That its primitives choose.
  bool isOrderedByHost = false;
  std::optional<Outlining> outlining;
};

}  // namespace underpass::layer
