#pragma once

#include <underpass/clip_planes.h>

#include "passes/core/planes.h"

namespace underpass::layer {

// The application's planes as plain data, checked. Use an error's message alone.
ir::Result<passes::ClipPlanes> planesRequest(const VkPipelineClipPlanesCreateInfoUNDERPASS& info);

}  // namespace underpass::layer
