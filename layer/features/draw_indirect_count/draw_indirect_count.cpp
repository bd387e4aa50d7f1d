// A kernel copies the commands, and empties those past the count.

#include "layer/core/hook.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.service<Programs>().gate(
      {cmd::DrawIndirectCount::kId, cmd::DrawIndexedIndirectCount::kId});
}

}  // namespace

extern const Implementation kDrawIndirectCount{
    .attach = attach,
    .findCommand = findAmong<&DeviceDispatch::CmdDrawIndirectCount,
                             &DeviceDispatch::CmdDrawIndexedIndirectCount>};

}  // namespace underpass::layer
