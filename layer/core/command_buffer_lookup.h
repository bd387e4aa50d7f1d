#pragma once

#include <atomic>
#include <span>

#include "common/vk/handle.h"
#include "layer/vk/command.h"

// Every command looks its buffer up, so most buffers have a shortcut, which takes no lock.
namespace underpass::layer {

class CommandBuffer;

// Only the thread that may use a command buffer reads its `buffer`.
struct Shortcut {
  std::atomic<VkCommandBuffer> handle;
  CommandBuffer* buffer;
};

inline std::span<Shortcut> shortcutsOf(VkCommandBuffer handle) {
  constexpr size_t kHomes = 4096, kPlacesOfEach = 8;
  static constinit Shortcut all[kHomes + kPlacesOfEach]{};
  return {&all[mixKey(handleBits(handle), 0) % kHomes], kPlacesOfEach};
}

void addShortcut(VkCommandBuffer handle, CommandBuffer& buffer);
void removeShortcut(VkCommandBuffer handle, const CommandBuffer& buffer);
CommandBuffer& searchForCommandBuffer(VkCommandBuffer handle);

// Null unless it has the first of its shortcuts.
inline CommandBuffer* commandBufferAtHand(VkCommandBuffer handle) {
  const Shortcut& first = shortcutsOf(handle)[0];
  return first.handle.load(std::memory_order_relaxed) == handle ? first.buffer : nullptr;
}

inline CommandBuffer& commandBufferOf(VkCommandBuffer handle) {
  CommandBuffer* found = commandBufferAtHand(handle);
  return found ? *found : searchForCommandBuffer(handle);
}

}  // namespace underpass::layer
