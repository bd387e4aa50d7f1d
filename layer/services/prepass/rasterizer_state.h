#pragma once

#include "layer/core/graphics_state.h"
#include "layer/core/state_commands.h"
#include "layer/services/programs/program.h"
#include "passes/prepass/contract.h"

namespace underpass::layer {

// What the layer must know of a draw to choose its primitives' viewports, or to outline them.
struct RasterizerState {
  void follow(const Command& command);
  bool clipsDepth() const { return depthClip.value_or(!clampsDepth); }

  uint32_t viewportCount = 0;
  std::array<VkViewport, passes::prepass::kMostViewports> viewports{};
  std::array<VkRect2D, passes::prepass::kMostViewports> scissors{};
  VkCullModeFlags cullMode = 0;
  VkFrontFace frontFace{};
  bool clampsDepth = false;
  std::optional<bool> depthClip;
  bool hasNegativeDepths = false;
  bool isBiased = false;
  VkDepthBiasInfoEXT bias{};
  VkDepthBiasRepresentationInfoEXT biasUnit{};
  VkFormat depthFormat = VK_FORMAT_UNDEFINED;
  bool testsStencil = false;
  bool setsStencilOps = false;  // Else a pipeline has them for each face.
  std::optional<std::array<VkStencilOpState, 2>>
      stencil;  // Front and back, if the layer sets them.
};

// As much of that as a pipeline fixes.
class FixedRasterizerState {
 public:
  // It then changes `pipeline`, so that the layer can set the state for each primitive.
  FixedRasterizerState(const Device& device, GraphicsState& pipeline, bool isOutlined,
                       bool isForBacks);

  StateKinds taken() const { return taken_; }
  RasterizerState completedBy(const StateCommands& commands) const;

 private:
  void read(const GraphicsState& pipeline);
  void takeViewports(GraphicsState& pipeline);
  void takePolygonState(const Device& device, GraphicsState& pipeline);
  void takeStencilState(const Device& device, GraphicsState& pipeline, bool isForBacks);

  RasterizerState fixed_;
  std::vector<CommandId> dynamic_;  // The commands that count.
  StateKinds taken_ = 0;
};

}  // namespace underpass::layer
