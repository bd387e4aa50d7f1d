#include "layer/vk/command.h"

#include "common/vk/handle.h"

namespace underpass::layer {
namespace {

template <class... Parts>
uint64_t keyFrom(Parts... parts) {
  uint64_t key = 0;
  ((key = mixKey(key, handleBits(parts))), ...);
  return key;
}

void playNothing(const DeviceDispatch&, VkCommandBuffer, const Command&) {}

#include "layer/vk/commands.inc"

}  // namespace

const CommandKind* const kCommandKinds = kKinds;

}  // namespace underpass::layer
