#pragma once

#include <vulkan/vulkan_core.h>

namespace underpass::layer {

// Thrown where the driver's error cannot be returned. The command that is running returns it.
struct DriverFailure {
  VkResult result;
};

}  // namespace underpass::layer
