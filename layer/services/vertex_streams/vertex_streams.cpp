#include "layer/core/implementation.h"
#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

bool choosesLaterStream(const DrawState& state) { return state.rasterStream.value_or(0) != 0; }

void describe(const Device&, const GraphicsState& state, LoweringRequest& request) {
  request.state.fetchesVertices |= choosesLaterStream(state.fixed);
}

void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  if (state.fixed.rasterStream || plan.lowered.prepass) return;
  program.rules.push_back(
      {[](const Draw& it) { return choosesLaterStream(it.state); }, fetchVertices});
}

void edit(PipelineBuild& build) {
  using Stream = VkPipelineRasterizationStateStreamCreateInfoEXT;
  GraphicsState& state = build.state;
  state.makeStatic({VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT});
  if (!find<Stream>(state.info().pRasterizationState)) return;
  state.copier->remove<Stream>(
      state.edit(&VkGraphicsPipelineCreateInfo::pRasterizationState).pNext);
}

// Only queries of the first stream get this far.
bool beginPlainly(const CommandBuffer& buffer, const Command& command) {
  const auto& it = command.as<cmd::BeginQueryIndexedEXT>();
  buffer.device.driver.CmdBeginQuery(buffer.handle, it.queryPool, it.query, it.flags);
  return true;
}

bool endPlainly(const CommandBuffer& buffer, const Command& command) {
  const auto& it = command.as<cmd::EndQueryIndexedEXT>();
  buffer.device.driver.CmdEndQuery(buffer.handle, it.queryPool, it.query);
  return true;
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  addPipelineStep(device, {describe, vary, edit});
  device.withhold(cmd::SetRasterizationStreamEXT::kId, Device::always);
  device.withhold(cmd::BeginQueryIndexedEXT::kId, beginPlainly);
  device.withhold(cmd::EndQueryIndexedEXT::kId, endPlainly);
}

}  // namespace

extern const Implementation kVertexStreams{.attach = attach};

}  // namespace underpass::layer
