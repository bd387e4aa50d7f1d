#include "layer/stages/pass/held_pass.h"

#include "layer/stages/pass/prepass.h"
#include "layer/stages/pass/replay.h"

namespace underpass::layer::stages {
namespace {

Reliance relianceOf(const VkDependencyInfo& info) {
  Reliance most = Reliance::None;
  auto note = [&](const auto* barriers, uint32_t count) {
    for (const auto& barrier : std::span(barriers, count)) {
      most = std::max(most, stages::relianceOf(barrier.srcAccessMask, barrier.dstStageMask));
    }
  };
  note(info.pMemoryBarriers, info.memoryBarrierCount);
  note(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount);
  return most;
}

template <class Barrier>
Reliance relianceOfOlder(const Barrier& it) {
  VkFlags access = 0;
  for (const auto& one : std::span(it.pMemoryBarriers, it.memoryBarrierCount))
    access |= one.srcAccessMask;
  for (const auto& one : std::span(it.pBufferMemoryBarriers, it.bufferMemoryBarrierCount))
    access |= one.srcAccessMask;
  return stages::relianceOf(access, it.dstStageMask);
}

// Goes through the commands once. Draws that run in compute become jobs, and all becomes steps.
bool maySortLayers(const HeldPipeline* held) { return held && held->maySortLayers(); }

bool bindsLayerSorter(const Command* command) {
  for (; command; command = command->next) {
    const auto* bind = command->tryAs<cmd::BindPipeline>();
    if (bind && maySortLayers(static_cast<const HeldPipeline*>(bind->object))) return true;
    const auto* execute = command->tryAs<cmd::ExecuteCommands>();
    for (uint32_t i = 0; execute && i < execute->commandBufferCount; ++i) {
      if (bindsLayerSorter(CommandBuffer::of(execute->pCommandBuffers[i]).firstCommand()))
        return true;
    }
  }
  return false;
}

class Sweep {
 public:
  Sweep(CommandBuffer& buffer, const Command& begin, bool isBorrowed)
      : buffer_(buffer), shadow_(buffer.shadow()), builder_(buffer, shadow_, work_) {
    if (const VkRenderPassBeginInfo* info = beginInfoOf(begin)) {
      pass_ = buffer.stages().renderPasses.find(info->renderPass);
      awaited_ = {pass_->srcStages, pass_->srcAccess};
    }
    if (!buffer.stages().device.target.writesLayers) {
      script_.initialState = shadow_.bound.log.select(nullptr);
      maySortLayers_ = maySortLayers(shadow_.bound.held()) || bindsLayerSorter(&begin);
    }
    isBorrowed_ = isBorrowed || isStreamedBound();
    visitFrom(&begin);
    giveBack();
  }

  void record(ComputeSection& section) {
    if (!work_.jobs.empty() || !work_.tallies.empty()) {
      const uint64_t reserved = kHeapHeaderWords + uint64_t{work_.jobs.size()} * sizeof(State) / 4;
      const auto heap =
          buffer_.stages().heaps.take(buffer_.family(), reserved + work_.expectedWords);
      if (reserved > heap->usableWords()) {
        ir::unsupported("a render pass has too many emulated draws");
      }
      buffer_.keep(heap);
      script_.heap = heap.get();
      recordPrepass(buffer_, section, *heap, work_, awaited_);
    }
    replay(buffer_, section, script_);
  }

 private:
  bool isStreamedBound() const {
    return shadow_.bound.held() && shadow_.bound.held()->own().streamed;
  }

  void visitFrom(const Command* command) {
    for (; command; command = command->next) {
      if (const auto* execute = command->tryAs<cmd::ExecuteCommands>()) {
        for (VkCommandBuffer secondary :
             std::span(execute->pCommandBuffers, execute->commandBufferCount)) {
          visitFrom(CommandBuffer::of(secondary).firstCommand());
          shadow_.follow(*command);
        }
      } else if (isDraw(*command)) {
        draw(*command);
      } else if (!takesCapture(*command)) {
        visit(*command);
      }
    }
  }

  void visit(const Command& command) {
    shadow_.follow(command);
    noteDependency(command);
    makeInline(command);
    if (&command == shadow_.bound.pipeline) {
      raster_ = VK_NULL_HANDLE;
      if (isBorrowed_ && !isStreamedBound()) return giveBack();
      isBorrowed_ = isStreamedBound();
    }
    if (!isBorrowed_ || !setsVertexState(command)) add(command);
  }

  void add(const Command& command) {
    if (buffer_.isForDriver(command)) script_.steps.push_back({&command});
  }

  // The commands are our own copies, so they may be changed.
  static void makeInline(const Command& command) {
    auto change = [](const VkSubpassContents& contents) {
      const_cast<VkSubpassContents&>(contents) = VK_SUBPASS_CONTENTS_INLINE;
    };
    if (const auto* it = command.tryAs<cmd::BeginRenderPass>()) change(it->contents);
    if (const auto* it = command.tryAs<cmd::NextSubpass>()) change(it->contents);
    if (const auto* it = command.tryAs<cmd::BeginRenderPass2>())
      change(it->pSubpassBeginInfo->contents);
    if (const auto* it = command.tryAs<cmd::NextSubpass2>())
      change(it->pSubpassBeginInfo->contents);
    if (const auto* it = command.tryAs<cmd::BeginRendering>()) {
      const_cast<VkRenderingInfo*>(it->pRenderingInfo)->flags &=
          ~VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    }
  }

  void noteDependency(const Command& command) {
    Reliance reliance = Reliance::None;
    if (const auto* it = command.tryAs<cmd::PipelineBarrier>()) reliance = relianceOfOlder(*it);
    if (const auto* it = command.tryAs<cmd::PipelineBarrier2>())
      reliance = relianceOf(*it->pDependencyInfo);
    if (command.id == cmd::NextSubpass::kId || command.id == cmd::NextSubpass2::kId) {
      reliance = pass_->subpasses.at(++subpass_);
    }
    if (hasDrawn_) reliance_ = std::max(reliance_, reliance);
    // Events that are awaited in a pass were set before it.
    if (command.id == cmd::WaitEvents::kId || command.id == cmd::WaitEvents2::kId) {
      awaited_ = awaited_ | kAllWork;
    }
  }

  // The kernels run before the pass, and so before anything that it writes.
  void checkDependencies() const {
    const std::string text =
        "a draw that runs in compute waits for what its own render pass writes";
    if (reliance_ == Reliance::Stated) ir::unsupported(text);
    Device& device = buffer_.stages().device;
    if (reliance_ == Reliance::Possible && device.isFirstWarning(text)) {
      device.log.write(LogLevel::Warning, text + ", and comes too early to see any of that");
    }
  }

  // No pipeline may be bound during transform feedback, so it is all the driver's or all ours.
  bool takesCapture(const Command& command) {
    if (const auto* begin = command.tryAs<cmd::BeginTransformFeedbackEXT>()) {
      capturesInCompute_ = streamsBeforeEnd(command);
      if (!capturesInCompute_) {
        giveBack();
        return false;
      }
      for (uint32_t i = 0; begin->pCounterBuffers && i < begin->counterBufferCount; ++i) {
        if (driversCounters_.contains(begin->pCounterBuffers[i])) reliance_ = Reliance::Stated;
      }
      checkDependencies();
      builder_.markCapture(kBeginCapture, *begin);
      return true;
    }
    const auto* end = command.tryAs<cmd::EndTransformFeedbackEXT>();
    if (!end) return false;
    if (std::exchange(capturesInCompute_, false)) {
      builder_.markCapture(kEndCapture, *end);
      return true;
    }
    for (uint32_t i = 0; end->pCounterBuffers && i < end->counterBufferCount; ++i) {
      if (end->pCounterBuffers[i] != VK_NULL_HANDLE)
        driversCounters_.insert(end->pCounterBuffers[i]);
    }
    return false;
  }

  bool streamsBeforeEnd(const Command& begin) const {
    const HeldPipeline* held = shadow_.bound.held();
    if (!held || held->own().streamed) return held != nullptr;
    DrawState state = shadow_.bound.dynamic;
    for (const Command* command = &begin;
         command && command->id != cmd::EndTransformFeedbackEXT::kId; command = command->next) {
      followDrawState(state, *command);
      if (isDraw(*command) && held->variant(held->needsOf(state, maySortLayers_)).streamed)
        return true;
    }
    return false;
  }

  void draw(const Command& command) {
    const HeldPipeline* held = shadow_.bound.held();
    Needs needs = held ? held->needsOf(shadow_.bound.dynamic, maySortLayers_) : Needs{};
    needs.streams |= held && capturesInCompute_ && !held->own().streamed;
    const Variant* variant = held ? &held->variant(needs) : nullptr;
    if (!variant || !variant->streamed) {
      giveBack();
      add(command);
      hasDrawn_ = true;
      return;
    }
    checkDependencies();
    hasDrawn_ = isBorrowed_ = true;
    if (std::exchange(raster_, variant->handle) != variant->handle) {
      script_.steps.push_back({.pipeline = raster_});
    }
    const size_t first = work_.jobs.size();
    builder_.addDraw(command, *variant->streamed, held->fixed().completedBy(shadow_.bound.dynamic));
    for (const PassJob& pass : std::span(work_.jobs).subspan(first)) {
      script_.steps.push_back(
          {.state = pass.job.state, .sortsLayers = pass.pipeline->plan.sortsLayers});
    }
  }

  // Binding the pipeline again may undo dynamic state, so all that came after it comes again too.
  void giveBack() {
    if (!std::exchange(isBorrowed_, false)) return;
    raster_ = VK_NULL_HANDLE;
    const Command* bind = isStreamedBound() ? nullptr : shadow_.bound.pipeline;
    bool isPastBind = false;
    for (const Command* command : shadow_.bound.log.select(nullptr)) {
      isPastBind |= command == bind;
      if (isPastBind || setsVertexState(*command)) add(*command);
    }
  }

  CommandBuffer& buffer_;
  Shadow& shadow_;
  PassWork work_;
  JobBuilder builder_;
  Script script_;
  std::shared_ptr<const RenderPass> pass_;
  size_t subpass_ = 0;
  Scope awaited_{};
  Reliance reliance_ = Reliance::None;
  bool maySortLayers_ = false;
  bool hasDrawn_ = false;
  bool isBorrowed_ = false;  // The driver's vertex state and pipeline are a raster shader's.
  VkPipeline raster_ = VK_NULL_HANDLE;
  bool capturesInCompute_ = false;
  std::unordered_set<VkBuffer> driversCounters_;
};

}  // namespace

void runHeldPass(CommandBuffer& buffer, const Command& begin, bool isBorrowed) {
  ComputeSection section(buffer);
  Sweep(buffer, begin, isBorrowed).record(section);
}

}  // namespace underpass::layer::stages
