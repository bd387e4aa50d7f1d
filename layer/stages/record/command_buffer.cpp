#include "layer/stages/record/command_buffer.h"

#include "layer/stages/descriptors/lasting_set.h"
#include "layer/stages/pass/held_pass.h"
#include "layer/stages/record/suspended_pass.h"

namespace underpass::layer::stages {
namespace {

// Changes whenever a command buffer goes, after which its handle may mean another.
std::atomic<uint64_t> generation = 1;

}  // namespace

bool endsPass(const Command& command) {
#ifdef VK_EXT_fragment_density_map_offset
  if (command.id == cmd::EndRendering2EXT::kId) return true;
#endif
  return command.id == cmd::EndRenderPass::kId || command.id == cmd::EndRenderPass2::kId ||
         command.id == cmd::EndRendering::kId;
}

// Threads stay with one command buffer for many commands, so most calls take no lock.
CommandBuffer& CommandBuffer::of(VkCommandBuffer handle) {
  thread_local struct {
    VkCommandBuffer handle;
    uint64_t generation;
    CommandBuffer* buffer;
  } last{};
  const uint64_t now = generation.load(std::memory_order_acquire);
  if (last.handle != handle || last.generation != now) {
    const Stages& stages = *DispatchMap<Device>::global().find(handle)->stages;
    last = {handle, now, stages.commandBuffers.find(handle).get()};
  }
  return *last.buffer;
}

CommandBuffer::CommandBuffer(Stages& stages, VkCommandBuffer handle, uint32_t family,
                             VkCommandBufferLevel level)
    : stages_(stages),
      handle_(handle),
      family_(family),
      isSecondary_(level == VK_COMMAND_BUFFER_LEVEL_SECONDARY),
      arena_(stages.emulatedStages) {}

CommandBuffer::~CommandBuffer() { ++generation; }

VkResult CommandBuffer::begin(const VkCommandBufferBeginInfo& given) {
  continuesPass_ = isSecondary_ && (given.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
  VkCommandBufferBeginInfo info = given;
  VkCommandBufferInheritanceInfo inherited{};
  ChainCopy chain(continuesPass_ ? given.pInheritanceInfo->pNext : nullptr);
  // Its flags must be those that the driver gets for the pass.
  if (auto* rendering = chain.edit<VkCommandBufferInheritanceRenderingInfo>(
          VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)) {
    rendering->flags &= ~kPartFlags;
    inherited = *given.pInheritanceInfo;
    inherited.pNext = chain.head();
    info.pInheritanceInfo = &inherited;
  }
  const VkResult result = stages_.driver.BeginCommandBuffer(handle_, &info);
  arena_.reset();
  scratch_.emplace(stages_.device.scratch);
  kept_.clear();
  copies_.clear();
  withheld_.clear();
  lastLayout_ = {};
  head_.next = nullptr;
  shadowed_ = tail_ = &head_;
  rendering_ = nullptr;
  suspension_ = nullptr;
  beforePass_ = continuesPass_ ? &head_ : nullptr;
  hasHeldPipeline_ = mayStream_ = isBorrowed_ = false;
  shadow_ = {};
  result_ = VK_SUCCESS;
  return result;
}

// A secondary whose draws may run in compute stays empty. Its list is played in the primary.
VkResult CommandBuffer::end() {
  try {
    if (result_ == VK_SUCCESS) endSuspendedPass();
  } catch (...) {
    failFromException();
  }
  if (continuesPass_ && !mayStream_) playFrom(head_.next);
  const VkResult result = stages_.driver.EndCommandBuffer(handle_);
  return result == VK_SUCCESS ? result_ : result;
}

void CommandBuffer::take(Command& command) {
  if (result_ == VK_SUCCESS && !joinsParts(command)) append(command);
}

void CommandBuffer::append(Command& command) {
  look(command);
  tail_->next = &command;
  tail_ = &command;
  if (!beforePass_) {
    playOutsidePass(command);
  } else if (endsPass(command)) {
    finishPass();
  }
}

void CommandBuffer::playOutsidePass(const Command& command) {
  if (const std::optional<ActiveQuery> begun = queryBegunBy(command)) {
    const auto pool = stages_.queryPools.find(begun->pool);
    if (pool && pool->type != VK_QUERY_TYPE_OCCLUSION) return withheld_.push_back(*begun);
  }
  if (const std::optional<ActiveQuery> ended = takeEnded(withheld_, command)) play(*ended->begin);
  if (isForDriver(command)) play(command);
}

// The parts of a suspended pass that are in one command buffer become one pass, so no sample is
// lost between them. Returns whether the command is dropped for that.
bool CommandBuffer::joinsParts(Command& command) {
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
    // The parts may differ in their contents, and a held pass makes them all inline.
    mayStream_ = true;
    return true;
  }
  if (resume || command.id == cmd::ExecuteCommands::kId) endSuspendedPass();
  return false;
}

void CommandBuffer::endSuspendedPass() {
  if (Command* end = std::exchange(suspension_, nullptr)) append(*end);
}

void CommandBuffer::look(Command& command) {
  switch (command.id) {
    case cmd::BindPipeline::kId: return lookAtPipeline(static_cast<cmd::BindPipeline&>(command));
    case cmd::BindDescriptorSets::kId:
      command.object = keepLayout(command.as<cmd::BindDescriptorSets>().layout);
      break;
    case cmd::PushDescriptorSetKHR::kId:
      command.object = keepLayout(command.as<cmd::PushDescriptorSetKHR>().layout);
      break;
    case cmd::PushConstants::kId: keepLayout(command.as<cmd::PushConstants>().layout); break;
    case cmd::ExecuteCommands::kId: {
      const auto& it = command.as<cmd::ExecuteCommands>();
      for (VkCommandBuffer secondary : std::span(it.pCommandBuffers, it.commandBufferCount)) {
        mayStream_ |= of(secondary).mayStream_;
      }
      hasHeldPipeline_ = false;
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
      beforePass_ = tail_;
      mayStream_ = hasHeldPipeline_ || isBorrowed_ || !withheld_.empty();
      break;
    default: break;
  }
}

void CommandBuffer::lookAtPipeline(cmd::BindPipeline& bind) {
  if (bind.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS || !stages_.hasHeldPipelines)
    return;
  std::shared_ptr<const HeldPipeline> held = stages_.pipelines.find(bind.pipeline);
  bind.object = held.get();
  hasHeldPipeline_ = held != nullptr;
  mayStream_ |= hasHeldPipeline_;
  isBorrowed_ |= held && held->own().streamed && !beforePass_;
  if (held) keep(std::move(held));
}

const PipelineLayout* CommandBuffer::keepLayout(VkPipelineLayout handle) {
  if (lastLayout_.first == handle && lastLayout_.second) return lastLayout_.second;
  std::shared_ptr<const PipelineLayout> layout = stages_.pipelineLayouts.find(handle);
  if (!layout) ir::unsupported("a command names a pipeline layout that is not alive");
  lastLayout_ = {handle, layout.get()};
  keep(std::move(layout));
  return lastLayout_.second;
}

void CommandBuffer::finishPass() {
  const Command& begin = *beforePass_->next;
  VkRenderingInfo* rendering = std::exchange(rendering_, nullptr);
  if (rendering && makeWholePass(*rendering)) barrier(kAllWork, kAllWork);
  if (mayStream_) {
    runHeldPass(*this, begin, std::exchange(isBorrowed_, false));
    shadowed_ = tail_;
  } else {
    playFrom(&begin);
  }
  beforePass_ = nullptr;
}

void CommandBuffer::playFrom(const Command* command) const {
  for (; command; command = command->next) {
    if (isForDriver(*command)) play(*command);
  }
}

Shadow& CommandBuffer::shadow() {
  while (shadowed_ != (beforePass_ ? beforePass_ : tail_)) {
    shadowed_ = shadowed_->next;
    shadow_.follow(*shadowed_);
  }
  return shadow_;
}

bool CommandBuffer::isForDriver(const Command& command) const {
  const passes::Target& target = stages_.device.target;
  switch (command.id) {
    case cmd::SetPrimitiveTopology::kId:
      return isNative(command.as<cmd::SetPrimitiveTopology>().primitiveTopology, target);
    case cmd::SetPatchControlPointsEXT::kId:
    case cmd::SetTessellationDomainOriginEXT::kId:
      return !target.emulates(passes::kTessellationShaderFeature);
    default: return true;
  }
}

void CommandBuffer::barrier(Scope before, Scope after) const {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access,
                               after.access};
  stages_.driver.CmdPipelineBarrier(handle_, before.stages, after.stages, 0, 1, &memory, 0, nullptr,
                                    0, nullptr);
}

VkDescriptorSet CommandBuffer::copyOf(VkDescriptorSet set, KernelSetLayout& layout) {
  KernelSetLayout::Copy& copy = copies_[{set, &layout}];
  if (!copy) {
    const auto lasting = stages_.mayHaveLastingSets ? stages_.lastingSets.find(set) : nullptr;
    copy = lasting ? lasting->copyFor(layout.stage()) : layout.copy(set, {});
  }
  return *copy;
}

BufferPlace CommandBuffer::upload(const void* bytes, size_t size) {
  if (size > ScratchPool::kChunkBytes)
    ir::unsupported("a draw has over 4 KiB of one kind of state");
  BufferPlace place;
  require(scratch_.value().write(bytes, size, place));
  return place;
}

void CommandBuffer::failFromException() noexcept {
  result_ = shielded([&]() -> VkResult {
    const std::string start = "a command buffer cannot be recorded: ";
    try {
      throw;
    } catch (const ir::Error& error) {
      stages_.device.log.error(start + error.message);
      return VK_ERROR_UNKNOWN;
    } catch (const DriverFailure& failure) {
      stages_.device.log.error(start + "what its emulated stages need cannot be made");
      return failure.result;
    }
  });
}

}  // namespace underpass::layer::stages
