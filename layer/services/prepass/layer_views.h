#pragma once

#include "layer/services/images/images.h"

namespace underpass::layer {

// What it takes to draw a pass layer by layer, where a vertex shader cannot write Layer.

void keepLayeredViews(Device& device);
// It lives as long as the whole view. Throws DriverFailure.
VkImageView viewOfLayer(const Device& device, VkImageView whole, uint32_t layer);

}  // namespace underpass::layer
