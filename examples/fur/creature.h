#pragma once

#include <vulkan/vulkan.h>

#include "examples/common/image.h"

namespace underpass::examples {

// Draws a creature made of ellipsoids, on which a geometry shader grows fur. The picture is `size`
// pixels square, with four samples a pixel.
Image drawCreature(VkPhysicalDevice gpu, uint32_t size);

}  // namespace underpass::examples
