#include "layer/core/implementation.h"
#include "layer/services/memory/memory.h"

namespace underpass::layer {
namespace {

// An indirect draw's bases are fetched from its command, as a vertex attribute.
void attach(Device& device, const VkDeviceCreateInfo&) {
  addBufferUsage(device, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  device.stageMasks.fetchesIndirectCommands = true;
}

}  // namespace

extern const Implementation kDrawParameters{.attach = attach};

}  // namespace underpass::layer
