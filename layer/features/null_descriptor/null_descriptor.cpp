// Descriptors get their stand-ins in services/descriptors. This gives vertices and indices theirs.

#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/services/descriptors/stand_ins.h"

namespace underpass::layer {
namespace {

template <class Bind>
bool bindZeroVertices(const CommandBuffer& buffer, const Command& command) {
  Bind own = command.as<Bind>();
  std::vector buffers(own.pBuffers, own.pBuffers + own.bindingCount);
  std::vector<VkDeviceSize> sizes;
  if constexpr (requires { own.pSizes; }) {
    if (own.pSizes) sizes.assign(own.pSizes, own.pSizes + own.bindingCount);
    if (own.pSizes) own.pSizes = sizes.data();
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i] != VK_NULL_HANDLE) continue;
    buffers[i] = buffer.device.service<StandIns>().zeros();
    if (!sizes.empty()) sizes[i] = StandIns::kBytes;
  }
  own.pBuffers = buffers.data();
  buffer.play(own);
  return true;
}

template <class Bind>
bool bindVertices(const CommandBuffer& buffer, const Command& command) {
  const Bind& it = command.as<Bind>();
  return std::count(it.pBuffers, it.pBuffers + it.bindingCount, VkBuffer{}) > 0 &&
         bindZeroVertices<Bind>(buffer, command);
}

// The pre-pass makes such draws, unless the driver's own transform feedback is active.
template <class Bind>
bool bindIndices(const CommandBuffer& buffer, const Command& command) {
  const Bind& it = command.as<Bind>();
  if (it.buffer != VK_NULL_HANDLE) return false;
  buffer.play(cmd::BindIndexBuffer{
      {cmd::BindIndexBuffer::kId}, buffer.device.service<StandIns>().zeros(), 0, it.indexType});
  return true;
}

void request(const Offer&, DeviceRequest& request) {
  request.enable("descriptorBindingPartiallyBound");
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.withhold(cmd::BindVertexBuffers::kId, bindVertices<cmd::BindVertexBuffers>);
  device.withhold(cmd::BindVertexBuffers2::kId, bindVertices<cmd::BindVertexBuffers2>);
  device.withhold(cmd::BindIndexBuffer::kId, bindIndices<cmd::BindIndexBuffer>);
  device.withhold(cmd::BindIndexBuffer2::kId, bindIndices<cmd::BindIndexBuffer2>);
}

}  // namespace

extern const Implementation kNullDescriptor{.request = request, .attach = attach};

}  // namespace underpass::layer
