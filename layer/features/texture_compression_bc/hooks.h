#pragma once

#include "layer/core/device.h"

namespace underpass::layer::bc {

void hookMemory(Device& device);
void hookCopies(Device& device);
void hookBarriers(Device& device);
void hookRenderPasses(Device& device);

}  // namespace underpass::layer::bc
