#pragma once

#include "layer/services/prepass/script.h"

namespace underpass::layer {

// Goes through a whole render pass, from the command that begins it, and writes down what the
// driver must get. The buffer's state ends up at the end of the pass. `isCounted`: a query that the
// command buffer has inherited counts statistics.
Script sweepPass(CommandBuffer& buffer, const Command& begin, bool isCounted);

}  // namespace underpass::layer
