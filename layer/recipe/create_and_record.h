#pragma once

#include "layer/state/device.h"

namespace underpass::layer {

// Creates one of recipe::objectKinds(). `info` is what the driver gets.
template <auto Next, class Info, class Object>
VkResult createAndRecord(Device& device, VkDevice handle, const Info* info,
                         const VkAllocationCallbacks* allocator, Object* object) {
  const VkResult result = (device.next.*Next)(handle, info, allocator, object);
  // Emulated stages change these further, and record them as the driver gets them.
  const bool isRecordedBelow =
      device.stages && (std::is_same_v<Info, VkDescriptorSetLayoutCreateInfo> ||
                        std::is_same_v<Info, VkRenderPassCreateInfo> ||
                        std::is_same_v<Info, VkRenderPassCreateInfo2>);
  if (result == VK_SUCCESS && device.followsObjects() && !isRecordedBelow) {
    device.recipes.noteObject(recipe::handleBits(*object), info);
  }
  return result;
}

}  // namespace underpass::layer
