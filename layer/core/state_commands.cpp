#include "layer/core/state_commands.h"

#include <algorithm>
#include <span>

namespace underpass::layer {
namespace {

// For the commands that say what they set behind a pointer.
uint64_t innerKeyOf(const Command& command) {
  if (const auto* it = command.tryAs<cmd::PushDescriptorSet>()) return keyOfPush(*it);
  uint64_t key = 0;
  if (const auto* it = command.tryAs<cmd::BindShadersEXT>()) {
    for (const VkFlags stage : std::span(it->pStages, it->stageCount)) key |= stage;
  }
#ifdef VK_EXT_descriptor_heap
  if (const auto* it = command.tryAs<cmd::PushDataEXT>()) {
    key = mixKey(it->pPushDataInfo->offset, mixKey(0, it->pPushDataInfo->data.size));
  }
#endif
  return key;
}

}  // namespace

uint64_t keyOfPush(const cmd::PushDescriptorSet& push) {
  uint64_t key = 0;
  for (const auto& it : std::span(push.pDescriptorWrites, push.descriptorWriteCount)) {
    key = mixKey(mixKey(mixKey(key, it.dstBinding), it.dstArrayElement), it.descriptorCount);
  }
  return key;
}

void StateCommands::follow(const Command& command) {
  if (const auto keyOf = kindOf(command).keyOf) {
    latest_[mixKey(keyOf(command), innerKeyOf(command))] = {count_++, &command};
  }
}

std::vector<const Command*> StateCommands::list() const {
  std::vector<std::pair<size_t, const Command*>> entries;
  entries.reserve(latest_.size());
  for (const auto& [key, entry] : latest_) entries.push_back(entry);
  std::ranges::sort(entries);
  std::vector<const Command*> ordered;
  ordered.reserve(entries.size());
  for (const auto& [order, command] : entries) ordered.push_back(command);
  return ordered;
}

}  // namespace underpass::layer
