#pragma once

#include <vulkan/vulkan_core.h>

namespace underpass::layer {

// Nothing may come between the parts of a suspended pass, and a part cannot know what one in the
// next command buffer needs. So each becomes a whole pass, which loads and stores its attachments.
// `info` is the layer's own deep copy. Returns whether the pass must now wait for all earlier work.
bool makeWholePass(VkRenderingInfo& info);

bool isReadOnly(VkImageLayout layout, VkImageAspectFlagBits aspect);

inline constexpr VkRenderingFlags kPartFlags =
    VK_RENDERING_RESUMING_BIT | VK_RENDERING_SUSPENDING_BIT;

}  // namespace underpass::layer
