#pragma once

#include "layer/services/prepass/heaps.h"

namespace underpass::layer {

// A command, or else the draw of a job.
struct Step {
  const Command* command = nullptr;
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
void playScript(ComputeSection& section, const Script& script);

}  // namespace underpass::layer
