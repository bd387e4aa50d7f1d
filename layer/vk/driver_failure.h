#pragma once

#include <vulkan/vulkan_core.h>

namespace underpass::layer {

// Thrown where the driver's error cannot be returned. The command that is running returns it.
struct DriverFailure {
  VkResult result;
};

inline void require(VkResult result) {
  if (result != VK_SUCCESS) throw DriverFailure{result};
}

}  // namespace underpass::layer
