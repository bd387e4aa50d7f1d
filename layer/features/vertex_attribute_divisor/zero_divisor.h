#pragma once

#include "layer/core/device.h"

namespace underpass::layer {

// For a driver without vertexAttributeInstanceRateZeroDivisor. It gets its largest divisor instead.
void emulateZeroDivisor(Device& device);

}  // namespace underpass::layer
