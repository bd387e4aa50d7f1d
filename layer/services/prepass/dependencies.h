#pragma once

#include "layer/services/compute/compute.h"

namespace underpass::layer {

// What a dependency inside a render pass asks of the compute work for the draws after it.
enum class Dependence : uint8_t {
  None,
  OnCounters,  // Of transform feedback. Captures in compute keep that order by themselves.
  OnPass,      // The pass must be split.
};

// None, unless it is a pipeline barrier.
Dependence dependenceOf(const Command& command);

struct SubpassDependencies {
  explicit SubpassDependencies(const RenderPass& pass);

  Scope external{};                   // What its first stages wait for.
  std::vector<Dependence> subpasses;  // On earlier ones.
};

}  // namespace underpass::layer
