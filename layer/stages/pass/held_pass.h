#pragma once

#include "layer/stages/record/command_buffer.h"

namespace underpass::layer::stages {

// Gives the driver a whole render pass, from the command that begins it, with the work for its
// emulated draws ahead of it. The buffer's shadow ends up at the end of the pass.
// `isBorrowed`: a raster pipeline has replaced the application's vertex state.
void runHeldPass(CommandBuffer& buffer, const Command& begin, bool isBorrowed);

}  // namespace underpass::layer::stages
