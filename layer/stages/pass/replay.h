#pragma once

#include "layer/stages/pass/compute_section.h"

namespace underpass::layer::stages {

// One of: an application's command; binding a raster pipeline; drawing a job.
struct Step {
  const Command* command = nullptr;
  VkPipeline pipeline = VK_NULL_HANDLE;
  uint32_t state = 0;  // The job's.
  bool sortsLayers = false;
};

// A render pass as the driver is to get it.
struct Script {
  std::vector<const Command*> initialState;
  std::vector<Step> steps;                   // The first begins the pass.
  std::vector<ActiveQuery> withheldQueries;  // Those that the driver must count for.
  const Heap* heap = nullptr;
};

// Null for dynamic rendering.
const VkRenderPassBeginInfo* beginInfoOf(const Command& begin);

// Plays it once; or once for each layer, if a draw chooses layers and the driver cannot.
void replay(CommandBuffer& buffer, ComputeSection& section, const Script& script);

}  // namespace underpass::layer::stages
