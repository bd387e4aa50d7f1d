#pragma once

#include "layer/core/command_buffer.h"
#include "passes/core/planes.h"

namespace underpass::layer {

// For the later draws of this command buffer whose planes are dynamic.
void setClipPlanes(CommandBuffer& buffer, const passes::ClipPlanes& planes);

}  // namespace underpass::layer
