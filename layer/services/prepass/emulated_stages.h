#pragma once

#include "layer/services/prepass/compiled_kernel.h"
#include "layer/services/prepass/rasterizer_state.h"

namespace underpass::layer {

// The raster shader's vertex bindings.
inline constexpr uint32_t kDrawBinding = 0;
inline constexpr uint32_t kSourcesBinding = 1;
inline constexpr uint32_t kLayerBinding = 2;

// The stages of a variant that the layer runs. As its last step, they take its draws.
struct EmulatedStages : DrawStep {
  void take(Draw draw, DrawEncoder& encoder) const override;

  PrepassPlan plan;                                              // Without the kernels' code.
  std::array<std::shared_ptr<const CompiledKernel>, 4> kernels;  // By execution model.
  std::optional<StageLayout> fusedLayout;          // Unless the application's will do.
  std::optional<FixedRasterizerState> rasterizer;  // If the plan has sort keys.
};

// What the draws of the pass that is being swept can depend on.
struct SweptPass {
  bool maySortLayers = false;
  bool isCapturing = false;       // In compute.
  bool isCounted = false;         // By a query of primitives or of statistics.
  bool countsPrimitives = false;  // For a query of those generated, which the driver cannot make.
  std::function<void(const Draw&, const EmulatedStages&)> addDraw;
};

// For a VariantRule.
void fetchVertices(passes::PipelineState& state);
// Whether the driver writes Layer in some of its draws, which it cannot do layer by layer.
bool leavesLayersToDriver(const Program& program);
// Whether it makes its pass be drawn layer by layer.
bool sortsLayers(const Draw& draw);

inline bool emulatesCapture(const Device& device) {
  return device.stageMasks.emulated & VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT;
}

extern const PipelineStep kPrepassStep;

}  // namespace underpass::layer
