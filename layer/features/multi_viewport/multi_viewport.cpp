// The driver gets only the first viewport. A pipeline that chooses others runs in the pre-pass,
// which sets each in turn.

#include "layer/core/command_buffer.h"
#include "layer/core/implementation.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

void edit(PipelineBuild& build) {
  const auto* given = build.state.info().pViewportState;
  if (!given || std::max(given->viewportCount, given->scissorCount) <= 1) return;
  auto& state = build.state.edit(&VkGraphicsPipelineCreateInfo::pViewportState);
  state.viewportCount = std::min(state.viewportCount, 1U);
  state.scissorCount = std::min(state.scissorCount, 1U);
}

template <class Set, auto Count, auto... First>
bool setFirstOnly(const CommandBuffer& buffer, const Command& command) {
  Set one = command.as<Set>();
  one.*Count = 1;
  if ((!(one.*First) && ...)) kindOf(one).play(buffer.device.driver, buffer.handle, one);
  return true;
}

template <class Set, auto... Members>
void narrow(Device& device) {
  device.withhold(Set::kId, setFirstOnly<Set, Members...>);
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  using namespace cmd;
  addPipelineStep(device, {.edit = edit});
  narrow<SetViewport, &SetViewport::viewportCount, &SetViewport::firstViewport>(device);
  narrow<SetScissor, &SetScissor::scissorCount, &SetScissor::firstScissor>(device);
  narrow<SetViewportWithCount, &SetViewportWithCount::viewportCount>(device);
  narrow<SetScissorWithCount, &SetScissorWithCount::scissorCount>(device);
}

}  // namespace

extern const Implementation kMultiViewport{.attach = attach};

}  // namespace underpass::layer
