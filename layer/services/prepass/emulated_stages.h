#pragma once

#include "layer/services/compute/compute.h"
#include "layer/services/descriptors/stage_layout.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {

// The raster shader's vertex bindings.
inline constexpr uint32_t kDrawBinding = 0;
inline constexpr uint32_t kSourcesBinding = 1;
inline constexpr uint32_t kLayerBinding = 2;

// The stages of a variant that the layer runs. As its last step, they take its draws.
struct EmulatedStages : DrawStep {
  struct Kernel {
    StageLayout layout;
    ComputePipeline pipeline;
  };

  void take(Draw draw, DrawEncoder& encoder) const override;

  PrepassPlan plan;                              // Without the kernels' code.
  std::array<std::optional<Kernel>, 4> kernels;  // By execution model.
  std::optional<StageLayout> fusedLayout;        // Unless the application's will do.
};

// What the draws of the pass that is being swept can depend on.
struct SweptPass {
  bool maySortLayers = false;
  bool isCapturing = false;  // In compute.
  bool isCounted = false;    // By a query of primitives or of statistics.
  std::function<void(const Draw&, const EmulatedStages&)> addDraw;
};

// For a VariantRule.
void fetchVertices(passes::PipelineState& state);
// Whether any of its draws can make its pass be drawn layer by layer.
bool maySortLayers(const Program& program);

extern const PipelineStep kPrepassStep;

}  // namespace underpass::layer
