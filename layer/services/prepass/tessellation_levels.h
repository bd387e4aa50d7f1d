#pragma once

#include "passes/prepass/prepass.h"

namespace underpass::layer {

struct RoundedPatch {
  passes::prepass::PatchRow row;  // Only its levels.
  uint32_t vertices;              // These two are 0 if it is discarded.
  uint32_t primitives;
};

// From the four outer and two inner levels that a control shader has written: see
// docs/tessellator.md.
RoundedPatch roundPatch(const passes::prepass::TessellationPlan& plan,
                        const std::array<float, 6>& levels);

}  // namespace underpass::layer
