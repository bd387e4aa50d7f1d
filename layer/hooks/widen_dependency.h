#pragma once

#include <vulkan/vulkan_core.h>

#include <vector>

// Makes what orders an indirect read order a vertex read too: see indirect_reads.cpp.
namespace underpass::layer {

// The bits have the same values in the 32- and 64-bit forms of their flags.
template <class Flags>
Flags widened(Flags stages) {
  return stages & VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT ? stages | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT
                                                      : stages;
}

template <class Flags>
void widenAccess(Flags& access, VkFlags64 stages) {
  constexpr VkFlags kFetchesVertices = VK_PIPELINE_STAGE_VERTEX_INPUT_BIT |
                                       VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT |
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  if ((access & VK_ACCESS_INDIRECT_COMMAND_READ_BIT) && (stages & kFetchesVertices)) {
    access |= VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT;
  }
}

template <class Dependency>
void widen(Dependency& dependency) {
  dependency.srcStageMask = widened(dependency.srcStageMask);
  dependency.dstStageMask = widened(dependency.dstStageMask);
  widenAccess(dependency.dstAccessMask, dependency.dstStageMask);
}

template <class Dependency>
std::vector<Dependency> widenedCopy(const Dependency* dependencies, uint32_t count) {
  std::vector<Dependency> copy(dependencies, dependencies + count);
  for (Dependency& dependency : copy) widen(dependency);
  return copy;
}

}  // namespace underpass::layer
