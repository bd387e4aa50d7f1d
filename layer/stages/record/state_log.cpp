#include "layer/stages/record/state_log.h"

#include <algorithm>
#include <span>

#include "layer/stages/commands.h"

namespace underpass::layer::stages {

bool setsVertexState(const Command& command) {
  switch (command.id) {
    case cmd::BindVertexBuffers::kId:
    case cmd::BindVertexBuffers2::kId:
    case cmd::BindIndexBuffer::kId:
    case cmd::BindIndexBuffer2KHR::kId:
    case cmd::SetVertexInputEXT::kId:
    case cmd::SetPrimitiveTopology::kId:
    case cmd::SetPrimitiveRestartEnable::kId:
    case cmd::SetPatchControlPointsEXT::kId:
    case cmd::SetTessellationDomainOriginEXT::kId:
    case cmd::SetRasterizationStreamEXT::kId: return true;
    default: return false;
  }
}

bool setsComputeState(const Command& command) {
  auto isCompute = [](const auto* bind) {
    return bind && bind->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE;
  };
  return command.id == cmd::PushConstants::kId || isCompute(command.tryAs<cmd::BindPipeline>()) ||
         isCompute(command.tryAs<cmd::BindDescriptorSets>()) ||
         isCompute(command.tryAs<cmd::PushDescriptorSetKHR>());
}

uint64_t keyOfPush(const Command& push) {
  const auto& it = push.as<cmd::PushDescriptorSetKHR>();
  uint64_t key = 0;
  for (const VkWriteDescriptorSet& write :
       std::span(it.pDescriptorWrites, it.descriptorWriteCount)) {
    key =
        mixKey(mixKey(mixKey(key, write.dstBinding), write.dstArrayElement), write.descriptorCount);
  }
  return key;
}

void StateLog::note(const Command& command) {
  const auto keyOf = kindOf(command).keyOf;
  if (!keyOf) return;
  const bool isPush = command.id == cmd::PushDescriptorSetKHR::kId;
  latest_[mixKey(keyOf(command), isPush ? keyOfPush(command) : 0)] = {count_++, &command};
}

std::vector<const Command*> StateLog::select(bool (*isWanted)(const Command&)) const {
  std::vector<std::pair<size_t, const Command*>> chosen;
  for (const auto& [key, entry] : latest_) {
    if (!isWanted || isWanted(*entry.second)) chosen.push_back(entry);
  }
  std::ranges::sort(chosen);
  std::vector<const Command*> commands;
  commands.reserve(chosen.size());
  for (const auto& [order, command] : chosen) commands.push_back(command);
  return commands;
}

}  // namespace underpass::layer::stages
