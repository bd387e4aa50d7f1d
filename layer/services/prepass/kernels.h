#pragma once

#include "layer/services/compute/compute.h"
#include "layer/services/descriptors/kernel_set_layout.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {

// The kernels that run before a variant's raster shader. As its last step, they take its draws.
struct Kernels : DrawStep {
  struct Kernel {
    struct Set {
      uint32_t index;
      std::shared_ptr<KernelSetLayout> ofCopy;  // Null if it takes the application's set.
    };
    std::vector<Set> sets;  // Those that it uses.
    ComputePipeline pipeline;
  };

  void take(Draw draw, DrawEncoder& encoder) const override;

  PrepassPlan plan;               // Without the kernels' code.
  std::array<Kernel, 4> byStage;  // By execution model.
};

// What the draws of the pass that is being swept can depend on.
struct SweptPass {
  bool maySortLayers = false;
  bool isCapturing = false;  // In compute.
  std::function<void(const Draw&, const Kernels&)> addDraw;
};

// For a VariantRule.
void runInCompute(passes::PipelineState& state);
// Whether any of its draws can make its pass be drawn layer by layer.
bool maySortLayers(const Program& program);

extern const PipelineStep kPrepassStep;

}  // namespace underpass::layer
