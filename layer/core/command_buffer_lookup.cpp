#include "layer/core/command_buffer_lookup.h"

#include "layer/core/command_buffer.h"
#include "layer/core/dispatch_map.h"

namespace underpass::layer {

void addShortcut(VkCommandBuffer handle, CommandBuffer& buffer) {
  for (Shortcut& it : shortcutsOf(handle)) {
    if (VkCommandBuffer none{}; it.handle.compare_exchange_strong(none, handle)) {
      it.buffer = &buffer;
      return;
    }
  }
}

void removeShortcut(VkCommandBuffer handle, const CommandBuffer& buffer) {
  for (Shortcut& it : shortcutsOf(handle)) {
    if (it.handle == handle && it.buffer == &buffer) it.handle = VK_NULL_HANDLE;
  }
}

CommandBuffer& searchForCommandBuffer(VkCommandBuffer handle) {
  for (const Shortcut& it : shortcutsOf(handle)) {
    if (it.handle.load(std::memory_order_relaxed) == handle) return *it.buffer;
  }
  return *DispatchMap<Device>::global().find(handle)->objects.find<CommandBuffer>(handle);
}

}  // namespace underpass::layer
