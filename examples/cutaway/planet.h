#pragma once

#include <vulkan/vulkan.h>

#include "examples/common/image.h"

namespace underpass::examples {

// Draws a planet of nested shells, cut open by clip distances, in a ring that a cull distance
// opens. The picture is `size` pixels square, with four samples a pixel.
Image drawPlanet(VkPhysicalDevice gpu, uint32_t size);

}  // namespace underpass::examples
