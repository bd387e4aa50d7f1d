#include "layer/services/prepass/sweep.h"

#include "layer/core/hook.h"
#include "layer/services/prepass/capture_readers.h"
#include "layer/services/prepass/dependencies.h"
#include "layer/services/prepass/phases.h"
#include "layer/services/prepass/script.h"
#include "layer/services/programs/draw_encoder.h"
#include "layer/services/queries/queries.h"

namespace underpass::layer {
namespace {

bool startsSubpass(const Command& command) {
  return command.id == cmd::NextSubpass::kId || command.id == cmd::NextSubpass2::kId;
}

// Visits the commands from this one on. A secondary's take the place of the command that executes
// it, inside a call of `around`.
template <class Visit, class Around>
void forEachCommand(const Command* command, const Visit& visit, const Around& around) {
  for (; command; command = command->next) {
    const auto* execute = command->tryAs<cmd::ExecuteCommands>();
    if (!execute) visit(*command);
    for (uint32_t i = 0; execute && i < execute->commandBufferCount; ++i) {
      const Command* first = commandBufferOf(execute->pCommandBuffers[i]).firstCommand();
      around(*command, std::function<void()>([&] { forEachCommand(first, visit, around); }));
    }
  }
}

template <class Visit>
void forEachCommand(const Command* command, const Visit& visit) {
  forEachCommand(command, visit, [](const Command&, const auto& secondary) { secondary(); });
}

// The commands are the layer's own copies, so they may be changed.
void makeInline(const Command& command) {
  auto change = [](const VkSubpassContents& contents) {
    const_cast<VkSubpassContents&>(contents) = VK_SUBPASS_CONTENTS_INLINE;
  };
  if (const auto* it = command.tryAs<cmd::BeginRenderPass>()) change(it->contents);
  if (const auto* it = command.tryAs<cmd::NextSubpass>()) change(it->contents);
  if (const auto* it = command.tryAs<cmd::BeginRenderPass2>())
    change(it->pSubpassBeginInfo->contents);
  if (const auto* it = command.tryAs<cmd::NextSubpass2>()) change(it->pSubpassBeginInfo->contents);
  if (const auto* it = command.tryAs<cmd::BeginRendering>()) {
    const_cast<VkRenderingInfo*>(it->pRenderingInfo)->flags &=
        ~VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
  }
}

// Goes through the commands. Draws that run in compute become jobs, and all becomes a script.
class Sweep {
 public:
  Sweep(CommandBuffer& buffer, const Command& begin, std::span<const ActiveQuery> withheldQueries)
      : buffer_(buffer),
        device_(buffer.device),
        state_(buffer.state()),
        encoder_(DrawEncoder::of(buffer)),
        pass_(buffer.recordingData.get<SweptPass>() = {}),
        builder_(buffer, work_) {
    if (const VkRenderPassBeginInfo* info = beginInfoOf(begin)) {
      renderPass_ = device_.objects.find<RenderPass>(info->renderPass);
      dependencies_ = &renderPass_->privateData<SubpassDependencies>(*renderPass_);
      awaited_ = dependencies_->external;
    }
    if (!device_.service<Pipelines>().target.writesLayers) prepareForLayers(begin);
    capturesInCompute_ = needsCaptureInCompute(begin);
    for (const ActiveQuery& query : withheldQueries) {
      if (!isHiddenFromDriver(query)) script_.withheldQueries.push_back(query);
    }
    encoder_.output = [this](const Command& command) { addCommand(command); };
    pass_.addDraw = [this](const Draw& draw, const Kernels& kernels) { addJobs(draw, kernels); };
  }

  Sweep(const Sweep&) = delete;
  ~Sweep() {
    encoder_.output = nullptr;
    pass_ = {};
  }

  void run(const Command& begin) {
    ComputeSection section(buffer_);
    forEachCommand(
        &begin, [&](const Command& command) { visit(command); },
        [&](const Command& execute, const auto& secondary) {
          // Each command buffer has its own.
          auto privateState = std::exchange(state_.privateState, {});
          secondary();
          state_.privateState = std::move(privateState);
          state_.follow(execute, buffer_.arena);
          encoder_.reset();
        });
    if (!work_.jobs.empty() || !work_.tallies.empty()) {
      const uint64_t reserved = kHeapHeaderWords + uint64_t{work_.jobs.size()} * sizeof(State) / 4;
      const auto heap =
          device_.service<Heaps>().take(buffer_.family, reserved + work_.expectedWords);
      if (reserved > heap->usableWords()) {
        ir::unsupported("a render pass has too many emulated draws");
      }
      buffer_.keep(heap);
      script_.heap = heap.get();
      recordPhases(section, *heap, work_, awaited_);
    }
    playScript(section, script_);
  }

 private:
  const Program* boundProgram() const {
    return state_.bound.pipeline ? programBoundBy(*state_.bound.pipeline) : nullptr;
  }

  void prepareForLayers(const Command& begin) {
    script_.initialState = state_.commands();
    encoder_.distrustDriver();
    auto note = [&](const Program* it) { pass_.maySortLayers |= it && maySortLayers(*it); };
    note(boundProgram());
    forEachCommand(&begin, [&](const Command& command) { note(programBoundBy(command)); });
  }

  SelfDependency dependencyAt(const Command& command, size_t& subpass) const {
    return startsSubpass(command) ? dependencies_->subpasses.at(++subpass)
                                  : selfDependencyOf(command);
  }

  // The driver's transform feedback would come too late for a draw in compute that continues or
  // awaits it. So in a pass it is all the driver's or all the layer's.
  bool needsCaptureInCompute(const Command& begin) const {
    const Program* program = boundProgram();
    DrawState state = state_.bound.dynamic;
    size_t subpass = 0;
    bool isActive = false, hasCaptured = false, isAwaited = false, isNeeded = false;
    forEachCommand(&begin, [&](const Command& command) {
      state.follow(command);
      const auto* bind = command.tryAs<cmd::BindPipeline>();
      if (bind && bind->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        program = programBoundBy(command);
      }
      const bool begins = command.id == cmd::BeginTransformFeedbackEXT::kId;
      if (begins) isActive = hasCaptured = true;
      if (command.id == cmd::EndTransformFeedbackEXT::kId) isActive = false;
      isAwaited |= dependencyAt(command, subpass).onCapture && hasCaptured;
      if (!program || !(isActive || isAwaited) || !(begins || kindOf(command).isDraw)) return;
      const Draw draw{buffer_, &command, program->fixed.completedBy(state)};
      isNeeded |= (begins ? program->own : program->variantFor(draw)).runsInCompute;
    });
    return isNeeded;
  }

  // Then the driver has nothing to count in it, and lavapipe would count the raster shader's draws.
  bool isHiddenFromDriver(const ActiveQuery& query) const {
    const auto pool = capturesInCompute_ ? device_.objects.find<QueryPool>(query.pool) : nullptr;
    return pool && pool->type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT;
  }

  void visit(const Command& command) {
    if (kindOf(command).isDraw) return encoder_.encode(command);
    if (capturesInCompute_ && takesCapture(command)) return;
    state_.follow(command, buffer_.arena);
    noteDependency(command);
    makeInline(command);
    if (const auto begun = queryBegunBy(command); begun && isHiddenFromDriver(*begun)) {
      return hiddenQueries_.push_back(*begun);
    }
    if (const auto ended = takeEnded(hiddenQueries_, command)) addCommand(*ended->begin);
    encoder_.encode(command);
  }

  void addCommand(const Command& command) {
    script_.steps.push_back({&command});
    if (!kindOf(command).isDraw) return;
    readers_.noteDriversDraw(command);
    hasDrawn_ = true;
  }

  void addJobs(const Draw& draw, const Kernels& kernels) {
    checkDependencies();
    hasDrawn_ = true;
    const size_t first = work_.jobs.size();
    builder_.addDraw(draw, kernels);
    for (const PassJob& pass : std::span(work_.jobs).subspan(first)) {
      script_.steps.push_back({.state = pass.job.state, .sortsLayers = kernels.plan.sortsLayers});
    }
  }

  void noteDependency(const Command& command) {
    const SelfDependency dependency = dependencyAt(command, subpass_);
    if (hasDrawn_) onDriver_ = std::max(onDriver_, dependency.onDriver);
    if (dependency.exposesCapture) readers_.expose();
    if (dependency.onCapture && std::exchange(hasNewCaptures_, pass_.isCapturing)) {
      work_.waits.emplace_back(work_.jobs.size(), work_.tallies.size());
    }
    // Events that are awaited in a pass were set before it.
    if (command.id == cmd::WaitEvents::kId || command.id == cmd::WaitEvents2::kId) {
      awaited_ = awaited_ | kAllWork;
    }
  }

  // The kernels run before the pass, and so before anything that it writes.
  void checkDependencies() const {
    if (onDriver_ == SelfDependency::kNo) return;
    const std::string text =
        "a draw that runs in compute waits for what its own render pass writes";
    if (onDriver_ == SelfDependency::kStated) ir::unsupported(text);
    if (device_.isFirstWarning(text)) {
      device_.log.warning(text + ", and comes too early to see any of that");
    }
  }

  bool takesCapture(const Command& command) {
    const auto* begin = command.tryAs<cmd::BeginTransformFeedbackEXT>();
    const auto* end = command.tryAs<cmd::EndTransformFeedbackEXT>();
    if (!begin && !end) return false;
    pass_.isCapturing = begin != nullptr;
    hasNewCaptures_ = true;
    if (begin) {
      checkDependencies();
      readers_.begin(*begin, state_.bound.captureBuffers);
      builder_.markCapture(kBeginCapture, *begin);
    } else {
      readers_.end(*end);
      builder_.markCapture(kEndCapture, *end);
    }
    return true;
  }

  CommandBuffer& buffer_;
  const Device& device_;
  BoundState& state_;
  DrawEncoder& encoder_;
  SweptPass& pass_;
  PassWork work_;
  JobBuilder builder_;
  Script script_;
  std::shared_ptr<const RenderPass> renderPass_;
  const SubpassDependencies* dependencies_ = nullptr;
  size_t subpass_ = 0;
  Scope awaited_{};
  SelfDependency::Degree onDriver_ = SelfDependency::kNo;
  bool hasDrawn_ = false;
  bool capturesInCompute_ = false;
  bool hasNewCaptures_ = false;  // Since the pre-pass last waited.
  CaptureReaders readers_;
  std::vector<ActiveQuery> hiddenQueries_;
};

}  // namespace

void sweepPass(CommandBuffer& buffer, const Command& begin,
               std::span<const ActiveQuery> withheldQueries) {
  Sweep(buffer, begin, withheldQueries).run(begin);
}

}  // namespace underpass::layer
