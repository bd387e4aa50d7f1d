#pragma once

#include "layer/services/memory/memory.h"
#include "layer/services/programs/program.h"

namespace underpass::layer {

// Uploads the VertexLimits of a draw whose shader reads these locations, unless they are the last
// draw's.
const BufferPlace& placeOfLimits(const Draw& draw, uint32_t locations);

}  // namespace underpass::layer
