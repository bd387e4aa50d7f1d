#include "layer/core/hook.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

void bindPipeline(CommandBuffer& buffer, VkPipelineBindPoint point, VkPipeline handle) {
  auto& command = buffer.make<cmd::BindPipeline>(point, handle);
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS && buffer.device.service<Programs>().hasPipelines) {
    if (const auto pipeline = buffer.device.objects.find<Pipeline>(handle);
        pipeline && pipeline->program) {
      command.program = pipeline->program.get();
      buffer.keep(pipeline->program);
      DrawEncoder::of(buffer);
    }
  }
  buffer.record(command);
}

void preprocess(CommandBuffer& buffer, const VkGeneratedCommandsInfoEXT* info,
                VkCommandBuffer handle) {
  CommandBuffer& state = commandBufferOf(handle);
  DrawEncoder::of(state).requireOwnShaders(*info);
  // The driver reads the state now, even that of a pass which is being held.
  for (const Command* it = state.firstDeferred(); it; it = it->next) {
    if (kindOf(*it).keyOf) state.play(*it);
  }
  buffer.device.driver.CmdPreprocessGeneratedCommandsEXT(buffer.handle, info, state.handle);
  if (state.firstDeferred()) state.restoreState();
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Programs>();
  hook<&DeviceDispatch::CmdBindPipeline, bindPipeline>(device);
  hook<&DeviceDispatch::CmdPreprocessGeneratedCommandsEXT, preprocess>(device);
  recordCommands(device, [](const CommandKind& kind) { return kind.isDraw; });
  recordCommands(device, kDrawStateCommands);
  recordCommands(device, {{cmd::BindVertexBuffers::kId, cmd::BindVertexBuffers2::kId,
                           cmd::BeginTransformFeedbackEXT::kId, cmd::EndTransformFeedbackEXT::kId,
                           cmd::ExecuteCommands::kId, cmd::ExecuteGeneratedCommandsEXT::kId}});
}

}  // namespace

extern const Implementation kPrograms{.attach = attach};

}  // namespace underpass::layer
