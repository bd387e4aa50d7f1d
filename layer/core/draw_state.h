#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "layer/vk/command.h"

namespace underpass::layer {

// In the form of the dynamic state. It points into an arena.
struct VertexInput {
  std::span<const VkVertexInputBindingDescription2EXT> bindings;
  std::span<const VkVertexInputAttributeDescription2EXT> attributes;

  bool divides() const {
    return std::ranges::any_of(bindings, [](const auto& it) { return it.divisor != 1; });
  }
  // Whether it is the very same one.
  bool operator==(const VertexInput& other) const {
    return bindings.data() == other.bindings.data() && attributes.data() == other.attributes.data();
  }
};

// The state that the layer's draws depend on, which a pipeline may fix or leave dynamic. A
// pipeline's has only the former, and a command buffer's only what commands have set.
struct DrawState {
  std::optional<VertexInput> vertexInput;
  std::optional<VkPrimitiveTopology> topology;
  std::optional<bool> restarts;
  std::optional<uint32_t> patchVertices;
  std::optional<bool> hasLowerLeftOrigin;
  std::optional<bool> provokesLast;
  std::optional<uint32_t> rasterStream;
  std::optional<VkPolygonMode> polygonMode;
  std::optional<bool> movesSamples;
  std::optional<bool> stipples;
  std::optional<bool> discards;

  DrawState completedBy(const DrawState& dynamic) const;
  void follow(const Command& command);
};

// The commands that it follows.
inline constexpr CommandId kDrawStateCommands[] = {cmd::SetVertexInputEXT::kId,
                                                   cmd::SetPrimitiveTopology::kId,
                                                   cmd::SetPrimitiveRestartEnable::kId,
                                                   cmd::SetPatchControlPointsEXT::kId,
                                                   cmd::SetTessellationDomainOriginEXT::kId,
                                                   cmd::SetProvokingVertexModeEXT::kId,
                                                   cmd::SetRasterizationStreamEXT::kId,
                                                   cmd::SetPolygonModeEXT::kId,
                                                   cmd::SetSampleLocationsEnableEXT::kId,
                                                   cmd::SetLineStippleEnableEXT::kId,
                                                   cmd::SetRasterizerDiscardEnable::kId};

}  // namespace underpass::layer
