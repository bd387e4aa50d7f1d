#pragma once

#include <vulkan/vulkan.h>

#include <stdexcept>
#include <string>

namespace underpass::offscreen {

// Throws if a Vulkan call failed.
inline void check(VkResult result, const std::string& action) {
  if (result < VK_SUCCESS) {
    throw std::runtime_error("cannot " + action + ": VkResult " + std::to_string(result));
  }
}

}  // namespace underpass::offscreen
