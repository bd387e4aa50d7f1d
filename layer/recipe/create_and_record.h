#pragma once

#include "layer/state/device.h"

namespace underpass::layer {

// Creates one of recipe::objectKinds(). `info` is what the driver gets.
template <auto Next, class Info, class Object>
VkResult createAndRecord(Device& device, VkDevice handle, const Info* info,
                         const VkAllocationCallbacks* allocator, Object* object) {
  // Its destruction may be put off until after the application's allocator is gone.
  if (device.followsObjects()) allocator = nullptr;
  const VkResult result = (device.next.*Next)(handle, info, allocator, object);
  constexpr bool kIsRenderPass =
      std::is_same_v<Info, VkRenderPassCreateInfo> || std::is_same_v<Info, VkRenderPassCreateInfo2>;
  // A render pass also tells which of a library's pointers are ignored.
  const bool isWanted = kIsRenderPass ? device.followsObjects() : device.dumps();
  // Emulated stages change these further, and record them as the driver gets them.
  const bool isRecordedBelow = device.stages && kIsRenderPass;
  if (result == VK_SUCCESS && isWanted && !isRecordedBelow) {
    device.recipes.noteObject(recipe::handleBits(*object), info);
  }
  return result;
}

}  // namespace underpass::layer
