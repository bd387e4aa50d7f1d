#pragma once

#include <vulkan/vulkan_core.h>

namespace underpass::layer {

// Turns the application's pipeline stages and accesses into those in which the driver does that
// work. The bits have the same values in every form of these flags. Doing it twice changes nothing
// more.
struct StageMasks {
  VkFlags emulated = 0;                  // These become the vertex shader's stage.
  bool fetchesIndirectCommands = false;  // As vertex attributes too.
  bool fetchesInShaders = false;         // Vertices and indices, in fused vertex shaders too.
  bool resumesPasses = false;            // Then a pass may load what it was to clear.
  VkFlags64 latest = 0;

  // For where only one bit is allowed.
  template <class Flags>
  Flags stage(Flags given) const {
    if (!(given & emulated)) return given;
    return static_cast<Flags>((given & ~VkFlags64{emulated}) | VK_PIPELINE_STAGE_VERTEX_SHADER_BIT);
  }

  VkFlags64 shadersFetchingFor(VkFlags64 given) const {
    constexpr VkFlags64 kInput = VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT |
                                 VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT |
                                 VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT;
    return fetchesInShaders && (given & kInput) ? VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT : 0;
  }

  template <class Flags>
  Flags stages(Flags given) {
    const bool fetches = fetchesIndirectCommands && (given & VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT);
    latest = stage(given) | (fetches ? VK_PIPELINE_STAGE_VERTEX_INPUT_BIT : 0);
    latest |= shadersFetchingFor(latest);
    return static_cast<Flags>(latest);
  }

  // A shader does an emulated capture. These accesses go with every stage.
  template <class Flags>
  Flags access(Flags given) const {
    constexpr Flags kReads = VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT;
    constexpr Flags kWrites = VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT |
                              VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT;
    if (!(emulated & VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT)) return given;
    if (given & kReads) given |= VK_ACCESS_MEMORY_READ_BIT;
    if (given & kWrites) given |= VK_ACCESS_MEMORY_WRITE_BIT;
    return given & ~(kReads | kWrites);
  }

  // Every form of dependency gives its destination stages last before this.
  template <class Flags>
  Flags dstAccess(Flags given) const {
    auto waitsIn = [&](VkFlags stage) {
      return latest &
             (stage | VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    };
    Flags all = access(given);
    if (fetchesIndirectCommands && waitsIn(VK_PIPELINE_STAGE_VERTEX_INPUT_BIT) &&
        (given & VK_ACCESS_INDIRECT_COMMAND_READ_BIT)) {
      all |= VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT;
    }
    if (fetchesInShaders && waitsIn(VK_PIPELINE_STAGE_VERTEX_SHADER_BIT) &&
        (all & (VK_ACCESS_INDEX_READ_BIT | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT))) {
      all |= VK_ACCESS_SHADER_READ_BIT;
    }
    return all;
  }
};

}  // namespace underpass::layer
