#include "layer/stages/pass/held_pass.h"

#include "layer/stages/pass/capture_readers.h"
#include "layer/stages/pass/dependencies.h"
#include "layer/stages/pass/prepass.h"
#include "layer/stages/pass/replay.h"

namespace underpass::layer::stages {
namespace {

bool maySortLayers(const HeldPipeline* held) { return held && held->maySortLayers(); }

bool startsSubpass(const Command& command) {
  return command.id == cmd::NextSubpass::kId || command.id == cmd::NextSubpass2::kId;
}

// Visits the commands from this one on. A secondary's come before the command that executes it.
template <class Visit>
void forEachCommand(const Command* command, const Visit& visit) {
  for (; command; command = command->next) {
    const auto* execute = command->tryAs<cmd::ExecuteCommands>();
    for (uint32_t i = 0; execute && i < execute->commandBufferCount; ++i) {
      forEachCommand(CommandBuffer::of(execute->pCommandBuffers[i]).firstCommand(), visit);
      visit(*command);
    }
    if (!execute) visit(*command);
  }
}

bool bindsLayerSorter(const Command& begin) {
  bool found = false;
  forEachCommand(&begin, [&](const Command& command) {
    const auto* bind = command.tryAs<cmd::BindPipeline>();
    found |= bind && maySortLayers(static_cast<const HeldPipeline*>(bind->object));
  });
  return found;
}

// Goes through the commands. Draws that run in compute become jobs, and all becomes steps.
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
      maySortLayers_ = maySortLayers(shadow_.bound.held()) || bindsLayerSorter(begin);
    }
    isBorrowed_ = isBorrowed || isStreamedBound();
    capturesInCompute_ = needsCaptureInCompute(begin);
    for (const ActiveQuery& query : buffer.withheldQueries()) {
      if (!isHiddenFromDriver(query)) script_.withheldQueries.push_back(query);
    }
    forEachCommand(&begin, [&](const Command& command) {
      if (command.id == cmd::ExecuteCommands::kId) {
        shadow_.follow(command);
      } else if (isDraw(command)) {
        draw(command);
      } else if (!takesCapture(command)) {
        visit(command);
      }
    });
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

  Reliance relianceAt(const Command& command, size_t& subpass) const {
    return startsSubpass(command) ? pass_->subpasses.at(++subpass) : relianceOf(command);
  }

  // The driver's transform feedback would come too late for a draw in compute that continues or
  // awaits it. So in a pass it is all the driver's or all ours.
  bool needsCaptureInCompute(const Command& begin) const {
    const HeldPipeline* held = shadow_.bound.held();
    DrawState state = shadow_.bound.dynamic;
    size_t subpass = 0;
    bool isActive = false, hasCaptured = false, isAwaited = false, isNeeded = false;
    forEachCommand(&begin, [&](const Command& command) {
      followDrawState(state, command);
      const auto* bind = command.tryAs<cmd::BindPipeline>();
      if (bind && bind->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        held = static_cast<const HeldPipeline*>(bind->object);
      }
      const bool begins = command.id == cmd::BeginTransformFeedbackEXT::kId;
      if (begins) isActive = hasCaptured = true;
      if (command.id == cmd::EndTransformFeedbackEXT::kId) isActive = false;
      isAwaited |= relianceAt(command, subpass).onCapture && hasCaptured;
      if (!held || !(isActive || isAwaited) || !(begins || isDraw(command))) return;
      const Needs needs = begins ? Needs{} : held->needsOf(state, maySortLayers_);
      isNeeded |= held->variant(needs).streamed != nullptr;
    });
    return isNeeded;
  }

  // Then the driver has nothing to count in it, and lavapipe would count the raster shader's draws.
  bool isHiddenFromDriver(const ActiveQuery& query) const {
    const auto pool = capturesInCompute_ ? buffer_.stages().queryPools.find(query.pool) : nullptr;
    return pool && pool->type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT;
  }

  void visit(const Command& command) {
    shadow_.follow(command);
    noteDependency(command);
    makeInline(command);
    if (const auto begun = queryBegunBy(command); begun && isHiddenFromDriver(*begun)) {
      return hiddenQueries_.push_back(*begun);
    }
    if (const auto ended = takeEnded(hiddenQueries_, command)) add(*ended->begin);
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
    const Reliance reliance = relianceAt(command, subpass_);
    if (hasDrawn_) reliance_ = std::max(reliance_, reliance.onDriver);
    if (reliance.exposesCapture) readers_.expose();
    if (reliance.onCapture && std::exchange(hasNewCaptures_, isCapturing_)) {
      work_.waits.emplace_back(work_.jobs.size(), work_.tallies.size());
    }
    // Events that are awaited in a pass were set before it.
    if (command.id == cmd::WaitEvents::kId || command.id == cmd::WaitEvents2::kId) {
      awaited_ = awaited_ | kAllWork;
    }
  }

  // The kernels run before the pass, and so before anything that it writes.
  void checkDependencies() const {
    const std::string text =
        "a draw that runs in compute waits for what its own render pass writes";
    if (reliance_ == Reliance::kStated) ir::unsupported(text);
    Device& device = buffer_.stages().device;
    if (reliance_ == Reliance::kPossible && device.isFirstWarning(text)) {
      device.log.write(LogLevel::Warning, text + ", and comes too early to see any of that");
    }
  }

  bool takesCapture(const Command& command) {
    const auto* begin = command.tryAs<cmd::BeginTransformFeedbackEXT>();
    const auto* end = command.tryAs<cmd::EndTransformFeedbackEXT>();
    // No pipeline may be bound during the driver's.
    if (begin && !capturesInCompute_) giveBack();
    if (!capturesInCompute_ || (!begin && !end)) return false;
    isCapturing_ = begin != nullptr;
    hasNewCaptures_ = true;
    if (begin) {
      checkDependencies();
      readers_.begin(*begin, shadow_.bound.captureBuffers);
      builder_.markCapture(kBeginCapture, *begin);
    } else {
      readers_.end(*end);
      builder_.markCapture(kEndCapture, *end);
    }
    return true;
  }

  void draw(const Command& command) {
    const HeldPipeline* held = shadow_.bound.held();
    Needs needs = held ? held->needsOf(shadow_.bound.dynamic, maySortLayers_) : Needs{};
    needs.streams |= held && isCapturing_ && !held->own().streamed;
    const Variant* variant = held ? &held->variant(needs) : nullptr;
    if (!variant || !variant->streamed) {
      giveBack();
      add(command);
      readers_.noteDriversDraw(command);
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
  Reliance::Degree reliance_ = Reliance::kNo;
  bool maySortLayers_ = false;
  bool hasDrawn_ = false;
  bool isBorrowed_ = false;  // The driver's vertex state and pipeline are a raster shader's.
  VkPipeline raster_ = VK_NULL_HANDLE;
  bool capturesInCompute_ = false;
  bool isCapturing_ = false;     // In compute.
  bool hasNewCaptures_ = false;  // Since the pre-pass last waited.
  CaptureReaders readers_;
  std::vector<ActiveQuery> hiddenQueries_;
};

}  // namespace

void runHeldPass(CommandBuffer& buffer, const Command& begin, bool isBorrowed) {
  ComputeSection section(buffer);
  Sweep(buffer, begin, isBorrowed).record(section);
}

}  // namespace underpass::layer::stages
