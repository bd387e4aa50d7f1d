#pragma once

#include "layer/state/device.h"

namespace underpass::layer {

// Creates one of recipe::objectKinds(). `info` is what the driver gets.
template <auto Next, class Info, class Object>
VkResult createAndRecord(Device& device, VkDevice handle, const Info* info,
                         const VkAllocationCallbacks* allocator, Object* object) {
  const VkResult result = (device.next.*Next)(handle, info, allocator, object);
  if (result == VK_SUCCESS && device.followsObjects()) {
    device.recipes.noteObject(recipe::handleBits(*object), info);
  }
  return result;
}

}  // namespace underpass::layer
