#include "layer/core/command_buffer.h"
#include "layer/core/implementation.h"

namespace underpass::layer {
namespace {

// Plain robustness may round a bound size down to whole strides, and so lose attributes that are in
// range. The shaders know the size.
bool bindToTheEnd(const CommandBuffer& buffer, const Command& command) {
  cmd::BindVertexBuffers2 own = command.as<cmd::BindVertexBuffers2>();
  if (!std::exchange(own.pSizes, nullptr)) return false;
  buffer.play(own);
  return true;
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.withhold(cmd::BindVertexBuffers2::kId, bindToTheEnd);
}

}  // namespace

extern const Implementation kRobustBufferAccess2{.attach = attach};

}  // namespace underpass::layer
