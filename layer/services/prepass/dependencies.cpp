#include "layer/services/prepass/dependencies.h"

#include <span>

namespace underpass::layer {
namespace {

constexpr VkFlags64 kEarlyShaders =
    VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_2_TESSELLATION_CONTROL_SHADER_BIT |
    VK_PIPELINE_STAGE_2_TESSELLATION_EVALUATION_SHADER_BIT |
    VK_PIPELINE_STAGE_2_GEOMETRY_SHADER_BIT | VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT;
constexpr VkFlags64 kCaptureStage = VK_PIPELINE_STAGE_2_TRANSFORM_FEEDBACK_BIT_EXT;
constexpr VkFlags64 kEarlyFixedStages =
    VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT |
    VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT | VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT |
    kCaptureStage | VK_PIPELINE_STAGE_2_CONDITIONAL_RENDERING_BIT_EXT;
constexpr VkFlags64 kAllStages =
    VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;

constexpr VkFlags64 kCounterAccess = VK_ACCESS_2_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT |
                                     VK_ACCESS_2_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT;

// Whether work that waits in these stages can be a kernel's.
bool reachesKernels(VkFlags64 dstStages) {
  return dstStages &
         (kEarlyShaders | kEarlyFixedStages | kAllStages | VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT);
}

Dependence dependenceOf(VkFlags64 srcStages, VkFlags64 srcAccess, VkFlags64 dstStages) {
  if (!reachesKernels(dstStages)) return Dependence::None;
  const bool isOnCounters =
      (srcStages | dstStages) == kCaptureStage && !(srcAccess & ~kCounterAccess);
  return isOnCounters ? Dependence::OnCounters : Dependence::OnPass;
}

}  // namespace

SubpassDependencies::SubpassDependencies(const RenderPass& pass)
    : subpasses(pass.subpasses.size()) {
  // `masks` is the dependency, or the barrier in its chain.
  auto add = [&](const auto& dependency, const auto& masks) {
    if (dependency.dstSubpass >= subpasses.size() ||
        dependency.dstSubpass == dependency.srcSubpass) {
      return;
    }
    if (dependency.srcSubpass != VK_SUBPASS_EXTERNAL) {
      Dependence& own = subpasses[dependency.dstSubpass];
      own =
          std::max(own, dependenceOf(masks.srcStageMask, masks.srcAccessMask, masks.dstStageMask));
    } else if (reachesKernels(masks.dstStageMask)) {
      const VkFlags host = masks.srcStageMask & VK_PIPELINE_STAGE_HOST_BIT;
      external =
          external | Scope{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | host, VK_ACCESS_MEMORY_WRITE_BIT};
    }
  };
  pass.withInfo([&](const auto& info) {
    for (const auto& it : std::span(info.pDependencies, info.dependencyCount)) {
      add(it, it);
      if constexpr (requires { it.pNext; }) {
        if (const auto* barrier = find<VkMemoryBarrier2>(it.pNext)) add(it, *barrier);
      }
    }
  });
}

Dependence dependenceOf(const Command& command) {
  Dependence all = Dependence::None;
  if (const auto* it = command.tryAs<cmd::PipelineBarrier>()) {
    VkFlags access = 0;
    for (const auto& one : std::span(it->pMemoryBarriers, it->memoryBarrierCount))
      access |= one.srcAccessMask;
    for (const auto& one : std::span(it->pBufferMemoryBarriers, it->bufferMemoryBarrierCount))
      access |= one.srcAccessMask;
    all = dependenceOf(it->srcStageMask, access, it->dstStageMask);
  }
  if (const auto* it = command.tryAs<cmd::PipelineBarrier2>()) {
    auto add = [&](const auto* barriers, uint32_t count) {
      for (const auto& one : std::span(barriers, count))
        all = std::max(all, dependenceOf(one.srcStageMask, one.srcAccessMask, one.dstStageMask));
    };
    const VkDependencyInfo& info = *it->pDependencyInfo;
    add(info.pMemoryBarriers, info.memoryBarrierCount);
    add(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount);
    add(info.pImageMemoryBarriers, info.imageMemoryBarrierCount);
  }
  return all;
}

}  // namespace underpass::layer
