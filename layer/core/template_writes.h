#pragma once

#include "layer/core/command_buffer.h"

namespace underpass::layer {

// What an update by a template says, as writes whose descriptors lie in the arena.
std::vector<VkWriteDescriptorSet> writesOf(Arena& arena, const UpdateTemplate& updates,
                                           const void* data, VkDescriptorSet set = VK_NULL_HANDLE);

}  // namespace underpass::layer
