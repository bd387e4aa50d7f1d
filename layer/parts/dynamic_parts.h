#pragma once

#include <vulkan/vulkan_core.h>

namespace underpass::layer {

// The parts of a pipeline that have this state. A library's other dynamic states are ignored.
VkGraphicsPipelineLibraryFlagsEXT partsOf(VkDynamicState state);

}  // namespace underpass::layer
