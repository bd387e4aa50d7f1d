#include "layer/services/prepass/script.h"

namespace underpass::layer {

std::vector<CountingQuery> countingAmong(const Device& device,
                                         std::span<const ActiveQuery> queries) {
  std::vector<CountingQuery> counting;
  for (const ActiveQuery& it : queries) {
    auto pool = device.objects.find<QueryPool>(it.pool);
    if (!pool || pool->type == VK_QUERY_TYPE_OCCLUSION) continue;
    counting.push_back({std::move(pool), it.query, it.stream});
  }
  return counting;
}

uint32_t Script::viewMaskOf(uint32_t subpass) const {
  if (renderPass) return renderPass->viewMasks.at(subpass);
  return steps[0].command->as<cmd::BeginRendering>().pRenderingInfo->viewMask;
}

const VkRenderPassBeginInfo* beginInfoOf(const Command& begin) {
  if (const auto* it = begin.tryAs<cmd::BeginRenderPass>()) return it->pRenderPassBegin;
  if (const auto* it = begin.tryAs<cmd::BeginRenderPass2>()) return it->pRenderPassBegin;
  return nullptr;
}

bool startsSubpass(const Command& command) {
  return command.id == cmd::NextSubpass::kId || command.id == cmd::NextSubpass2::kId;
}

}  // namespace underpass::layer
