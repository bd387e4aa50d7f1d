#pragma once

#include <shared_mutex>
#include <unordered_map>
#include <unordered_set>

#include "layer/draw/recording.h"

namespace underpass::layer {

// A device's command buffers that can draw. Vulkan lets one thread at a time use a command buffer,
// so only the table needs a lock.
class CommandTable {
 public:
  // Only pools of a graphics queue family are added.
  void addPool(VkCommandPool pool);
  void removePool(VkCommandPool pool);
  void add(VkCommandPool pool, std::span<const VkCommandBuffer> handles);
  void remove(VkCommandPool pool, std::span<const VkCommandBuffer> handles);

  // Drops the last recording, with its memory.
  void begin(Device& device, VkCommandBuffer handle);
  // Null for a command buffer that cannot draw.
  Recording* find(VkCommandBuffer handle);

 private:
  std::optional<Recording>* slotOf(VkCommandBuffer handle);

  std::shared_mutex mutex_;
  std::unordered_map<VkCommandPool, std::unordered_set<VkCommandBuffer>> pools_;
  std::unordered_map<VkCommandBuffer, std::optional<Recording>> recordings_;
};

}  // namespace underpass::layer
