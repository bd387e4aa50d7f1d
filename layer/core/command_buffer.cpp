#include "layer/core/command_buffer.h"

#include "ir/error.h"
#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {

void failRecording(CommandBuffer& buffer) noexcept { buffer.fail(); }

CommandBuffer::CommandBuffer(Device& device, VkCommandBuffer handle, VkCommandPool pool,
                             uint32_t family, bool isSecondary)
    : device(device),
      handle(handle),
      pool(pool),
      family(family),
      isSecondary(isSecondary),
      arena(device.log),
      applicationHandle_(handle) {
  arena.masks = device.stageMasks;
  // Queues without graphics have indirect dispatches, but no vertex input stage.
  if (!(device.offer.driver().queueFamilies.at(family).queueFlags & VK_QUEUE_GRAPHICS_BIT)) {
    arena.masks.fetchesIndirectCommands = false;
  }
}

CommandBuffer::~CommandBuffer() {
  removeShortcut(applicationHandle_, *this);
  device.openRecordings.close(this);
}

VkResult CommandBuffer::begin(VkCommandBufferBeginInfo info) {
  // The driver's command buffer names these until it has begun again.
  const auto lastKept = std::exchange(kept_, {});
  const TypeMap lastData = std::move(recordingData);
  holder.reset();
  deferredAtOnce = nullptr;
  encoder.reset();
  arena.reset();
  head_.next = nullptr;
  followed_ = forwarded_ = tail_ = &head_;
  state_ = {};
  device.openRecordings.open(this);
  handle = applicationHandle_;
  usage = info.flags;
  result_ = VK_SUCCESS;
  for (const auto& prepare : device.onBegin) prepare(*this, info);
  return device.driver.BeginCommandBuffer(handle, &info);
}

VkResult CommandBuffer::end() {
  try {
    if (holder && result_ == VK_SUCCESS) holder->end();
    for (const auto finish : device.onEnd) {
      if (result_ == VK_SUCCESS) finish(*this);
    }
    // These commands are played again, in a primary or at a submission.
    if (isSecondary || handle != applicationHandle_) keepNamedLayouts();
  } catch (...) {
    fail();
  }
  const VkResult result = device.driver.EndCommandBuffer(handle);
  device.openRecordings.close(this);
  return result == VK_SUCCESS ? result_ : result;
}

VkResult CommandBuffer::reset(VkCommandBufferResetFlags flags) {
  const VkResult result = device.driver.ResetCommandBuffer(applicationHandle_, flags);
  device.openRecordings.close(this);
  return result;
}

void CommandBuffer::fail() noexcept {
  deferredAtOnce = nullptr;
  if (result_ != VK_SUCCESS) return;
  result_ = shielded([&]() -> VkResult {
    const std::string start = "a command buffer cannot be recorded: ";
    try {
      throw;
    } catch (const ir::Error& error) {
      device.log.error(start + error.message);
      return VK_ERROR_UNKNOWN;
    } catch (const DriverFailure& failure) {
      device.log.error(start + "a shader, or memory, that its commands need cannot be made");
      return failure.result;
    }
  });
}

void CommandBuffer::handOver(Command& command) {
  if (result_ != VK_SUCCESS) {
    // The commands that the layer does not see still reach the driver, and need their state.
    if (kindOf(command).keyOf || !(holder || kindOf(command).isDraw)) play(command);
    return;
  }
  if (holder) return holder->take(command);
  defer(command);
  forwardDeferred();
}

void CommandBuffer::keepNamedLayouts() {
  VkPipelineLayout last = VK_NULL_HANDLE;
  auto keepIf = [&](const auto* it) {
    if (it && std::exchange(last, it->layout) != it->layout)
      keep(device.objects.find<PipelineLayout>(last));
  };
  for (const Command* it = firstCommand(); it; it = it->next) {
    keepIf(it->tryAs<cmd::BindDescriptorSets>());
    keepIf(it->tryAs<cmd::PushDescriptorSet>());
    keepIf(it->tryAs<cmd::PushConstants>());
    keepIf(it->tryAs<cmd::SetDescriptorBufferOffsetsEXT>());
    keepIf(it->tryAs<cmd::BindDescriptorBufferEmbeddedSamplersEXT>());
  }
}

void CommandBuffer::forward(const Command& command) const {
  if (encoder) return encoder->encode(command);
  play(command);
}

void CommandBuffer::forwardDeferred() {
  if (!encoder) {
    const DeviceDispatch& driver = device.driver;
    for (const Command* it = firstDeferred(); it; it = it->next) {
      // The two commonest save a call.
      if (const auto* draw = it->tryAs<cmd::DrawIndexed>()) {
        driver.CmdDrawIndexed(handle, draw->indexCount, draw->instanceCount, draw->firstIndex,
                              draw->vertexOffset, draw->firstInstance);
      } else if (const auto* push = it->tryAs<cmd::PushConstants>()) {
        driver.CmdPushConstants(handle, push->layout, push->stageFlags, push->offset, push->size,
                                push->pValues);
      } else {
        play(*it);
      }
    }
    forwarded_ = tail_;
  }
  while (forwarded_ != tail_) {
    forwarded_ = forwarded_->next;
    try {
      forward(*forwarded_);
    } catch (...) {
      fail();  // The rest may end a render pass.
    }
  }
}

void CommandBuffer::restoreState() {
  if (encoder) encoder->reset();
  for (const Command* command : state().bound.commands.list()) forward(*command);
}

void CommandBuffer::restoreComputeState() {
  for (const Command* command : state().bound.commands.list()) {
    if (const Command* part = computePartOf(*command)) forward(*part);
  }
}

const Command* CommandBuffer::computePartOf(const Command& command) {
  const Command* whole = &command;
  switch (command.id) {
    case cmd::BindPipeline::kId:
      return command.as<cmd::BindPipeline>().pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE
                 ? whole
                 : nullptr;
    case cmd::BindShadersEXT::kId: {
      const auto& it = command.as<cmd::BindShadersEXT>();
      const auto* stage =
          std::find(it.pStages, it.pStages + it.stageCount, VK_SHADER_STAGE_COMPUTE_BIT);
      if (stage == it.pStages + it.stageCount) return nullptr;
      return &make<cmd::BindShadersEXT>(1U, stage,
                                        it.pShaders ? it.pShaders + (stage - it.pStages) : nullptr);
    }
#ifdef VK_EXT_descriptor_heap
    case cmd::BindSamplerHeapEXT::kId:
    case cmd::BindResourceHeapEXT::kId:
    case cmd::PushDataEXT::kId:
#endif
    case cmd::BindDescriptorSets::kId:
    case cmd::PushDescriptorSet::kId:
    case cmd::PushConstants::kId:
    case cmd::BindDescriptorBuffersEXT::kId:
    case cmd::SetDescriptorBufferOffsetsEXT::kId:
    case cmd::BindDescriptorBufferEmbeddedSamplersEXT::kId: return whole;
    default: return nullptr;
  }
}

void CommandBuffer::dropDeferred(bool areFollowed) {
  forwarded_ = tail_;
  if (areFollowed) followed_ = tail_;
}

// Most recordings never ask, and so pay nothing for it.
BoundState& CommandBuffer::state() {
  while (followed_ != forwarded_) {
    followed_ = followed_->next;
    state_.follow(*followed_, arena, device.objects);
  }
  return state_;
}

}  // namespace underpass::layer
