#include "layer/draw/command_table.h"

namespace underpass::layer {

void CommandTable::addPool(VkCommandPool pool) {
  const std::unique_lock lock(mutex_);
  pools_.try_emplace(pool);
}

void CommandTable::removePool(VkCommandPool pool) {
  const std::unique_lock lock(mutex_);
  const auto node = pools_.extract(pool);
  if (!node) return;
  for (VkCommandBuffer handle : node.mapped()) recordings_.erase(handle);
}

void CommandTable::add(VkCommandPool pool, std::span<const VkCommandBuffer> handles) {
  const std::unique_lock lock(mutex_);
  const auto found = pools_.find(pool);
  if (found == pools_.end()) return;
  for (VkCommandBuffer handle : handles) {
    found->second.insert(handle);
    recordings_.try_emplace(handle);
  }
}

void CommandTable::remove(VkCommandPool pool, std::span<const VkCommandBuffer> handles) {
  const std::unique_lock lock(mutex_);
  const auto found = pools_.find(pool);
  if (found == pools_.end()) return;
  for (VkCommandBuffer handle : handles) {
    found->second.erase(handle);
    recordings_.erase(handle);
  }
}

std::optional<Recording>* CommandTable::slotOf(VkCommandBuffer handle) {
  const std::shared_lock lock(mutex_);
  const auto found = recordings_.find(handle);
  return found == recordings_.end() ? nullptr : &found->second;
}

void CommandTable::begin(Device& device, VkCommandBuffer handle) {
  if (std::optional<Recording>* slot = slotOf(handle)) slot->emplace(device, handle);
}

Recording* CommandTable::find(VkCommandBuffer handle) {
  std::optional<Recording>* slot = slotOf(handle);
  return slot && *slot ? &**slot : nullptr;
}

}  // namespace underpass::layer
