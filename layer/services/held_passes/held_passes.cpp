#include "layer/core/hook.h"
#include "layer/services/held_passes/pass_holder.h"
#include "layer/services/held_passes/suspended_pass.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

// A command that went straight to the driver would overtake the held ones.
void attach(Device& device, const VkDeviceCreateInfo&) {
  recordCommands(device, [](const CommandKind&) { return true; });
  recordDescriptorCommands(device);
}

// The commonest commands of a pass. They begin and end nothing, and cannot give it work.
constexpr CommandSet kUnheeded = [] {
  CommandSet all{};
  for (const CommandId id :
       {cmd::Draw::kId, cmd::DrawIndexed::kId, cmd::DrawIndirect::kId,
        cmd::DrawIndexedIndirect::kId, cmd::DrawMultiEXT::kId, cmd::DrawMultiIndexedEXT::kId,
        cmd::BindDescriptorSets::kId, cmd::PushDescriptorSet::kId, cmd::PushConstants::kId,
        cmd::SetDescriptorBufferOffsetsEXT::kId, cmd::BindVertexBuffers::kId,
        cmd::BindVertexBuffers2::kId, cmd::BindIndexBuffer::kId, cmd::BindIndexBuffer2::kId,
        cmd::SetViewport::kId, cmd::SetScissor::kId}) {
    all[static_cast<size_t>(id)] = true;
  }
  return all;
}();

}  // namespace

extern const Implementation kHeldPasses{.attach = attach};

bool endsPass(const Command& command) {
#ifdef VK_EXT_fragment_density_map_offset
  if (command.id == cmd::EndRendering2EXT::kId) return true;
#endif
  return command.id == cmd::EndRenderPass::kId || command.id == cmd::EndRenderPass2::kId ||
         command.id == cmd::EndRendering::kId;
}

PassHolder::PassHolder(CommandBuffer& buffer, VkCommandBufferBeginInfo& info)
    : buffer_(buffer),
      continuesPass_(buffer.isSecondary &&
                     (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)),
      isInPass_(continuesPass_) {
  if (!continuesPass_) return;
  buffer.deferredAtOnce = &kUnheeded;
  // Its flags must be those that the driver gets for the pass.
  VkCommandBufferInheritanceInfo* inherited = buffer.arena.copy(info.pInheritanceInfo, 1);
  auto* rendering = buffer.arena.edit<VkCommandBufferInheritanceRenderingInfo>(inherited->pNext);
  if (rendering) rendering->flags &= ~kPartFlags;
  info.pInheritanceInfo = inherited;
}

void PassHolder::take(Command& command) {
  if (!joinsParts(command)) append(command);
}

// A secondary that has work stays empty. Its list is played in the primary.
void PassHolder::end() {
  endSuspendedPass();
  if (continuesPass_ && !passHasWork_) buffer_.forwardDeferred();
}

void PassHolder::append(Command& command) {
  note(command);
  buffer_.defer(command);
  if (isInPass_) {
    if (endsPass(command)) finishPass();
  } else if (withholds(command)) {
    buffer_.dropDeferred(false);
  } else {
    buffer_.forwardDeferred();
  }
}

// The parts of a suspended pass that are in one command buffer become one pass, so no sample is
// lost between them. Returns whether the command is dropped for that.
bool PassHolder::joinsParts(Command& command) {
  if (!rendering_) return false;
  if (endsPass(command) && (rendering_->flags & VK_RENDERING_SUSPENDING_BIT)) {
    suspension_ = &command;
    return true;
  }
  const auto* resume = command.tryAs<cmd::BeginRendering>();
  // Each part starts with the attachments in their own places.
  if (resume && suspension_ && !remapsAttachments_) {
    suspension_ = nullptr;
    const VkRenderingFlags flags = resume->pRenderingInfo->flags;
    if (!(flags & VK_RENDERING_SUSPENDING_BIT)) rendering_->flags &= ~VK_RENDERING_SUSPENDING_BIT;
    // Parts that differ in their contents can be one pass only if all are made inline.
    passHasWork_ |= ((flags ^ rendering_->flags) & ~kPartFlags) != 0;
    return true;
  }
  if (resume || command.id == cmd::ExecuteCommands::kId) endSuspendedPass();
  return false;
}

void PassHolder::endSuspendedPass() {
  if (Command* end = std::exchange(suspension_, nullptr)) append(*end);
}

void PassHolder::note(const Command& command) {
  switch (command.id) {
    case cmd::BindPipeline::kId:
      if (command.as<cmd::BindPipeline>().pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        const Program* program = programBoundBy(command);
        programHasWork_ = program && program->mayFetchVertices();
        passHasWork_ |= programHasWork_;
      }
      break;
    case cmd::ExecuteCommands::kId: {
      const auto& it = command.as<cmd::ExecuteCommands>();
      for (VkCommandBuffer secondary : std::span(it.pCommandBuffers, it.commandBufferCount)) {
        passHasWork_ |= static_cast<PassHolder&>(*commandBufferOf(secondary).holder).passHasWork_;
      }
      programHasWork_ = false;
      break;
    }
    case cmd::SetRenderingAttachmentLocations::kId:
    case cmd::SetRenderingInputAttachmentIndices::kId: remapsAttachments_ = true; break;
    case cmd::BeginRendering::kId:
      rendering_ = const_cast<VkRenderingInfo*>(command.as<cmd::BeginRendering>().pRenderingInfo);
      remapsAttachments_ = false;
      [[fallthrough]];
    case cmd::BeginRenderPass::kId:
    case cmd::BeginRenderPass2::kId:
      isInPass_ = true;
      buffer_.deferredAtOnce = &kUnheeded;
      passHasWork_ = programHasWork_;
      break;
    default: passHasWork_ |= isInPass_ && bringsWork(command);
  }
}

void PassHolder::finishPass() {
  isInPass_ = false;
  buffer_.deferredAtOnce = nullptr;
  VkRenderingInfo* rendering = std::exchange(rendering_, nullptr);
  if (rendering && makeWholePass(*rendering)) {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    constexpr VkFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    buffer_.device.driver.CmdPipelineBarrier(buffer_.handle, kAll, kAll, 0, 1, &all, 0, nullptr, 0,
                                             nullptr);
  }
  if (!passHasWork_) return buffer_.forwardDeferred();
  playPass(*buffer_.firstDeferred());
  buffer_.dropDeferred(true);
}

}  // namespace underpass::layer
