#pragma once

#include "layer/core/command_buffer.h"

namespace underpass::layer {

// For before state is set again, outside a render pass. A driver may ignore a bind of the pipeline
// that it has, and so keep dynamic state that the pipeline fixes. This pipeline draws nothing.
const Command& bindOfNeutralPipeline(CommandBuffer& buffer);

void keepNeutralPipeline(Device& device);

}  // namespace underpass::layer
