#pragma once

#include "layer/core/command_buffer.h"

namespace underpass::layer {

// Gives the driver a whole render pass, from the command that begins it, with the work for its
// emulated draws ahead of it. The buffer's state ends up at the end of the pass. `withheldQueries`
// are active for the application, and not for the driver.
void sweepPass(CommandBuffer& buffer, const Command& begin,
               std::span<const ActiveQuery> withheldQueries);

}  // namespace underpass::layer
