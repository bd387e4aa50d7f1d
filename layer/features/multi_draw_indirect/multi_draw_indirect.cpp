// The driver gets the draws one by one. A shader that reads DrawIndex gets it as a per-draw value.

#include "layer/core/implementation.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

template <class Draws>
bool split(const CommandBuffer& buffer, const Command& command) {
  Draws one = command.as<Draws>();
  if (one.drawCount <= 1) return false;
  for (uint32_t left = std::exchange(one.drawCount, 1); left > 0;
       --left, one.offset += one.stride) {
    kindOf(one).play(buffer.device.driver, buffer.handle, one);
  }
  return true;
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.withhold(cmd::DrawIndirect::kId, split<cmd::DrawIndirect>);
  device.withhold(cmd::DrawIndexedIndirect::kId, split<cmd::DrawIndexedIndirect>);
  device.service<Programs>().gate(
      {cmd::DrawIndirectCount::kId, cmd::DrawIndexedIndirectCount::kId});
}

}  // namespace

extern const Implementation kMultiDrawIndirect{.attach = attach};

}  // namespace underpass::layer
