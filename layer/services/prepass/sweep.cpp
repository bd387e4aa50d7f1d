#include "layer/services/prepass/sweep.h"

#include "layer/core/hook.h"
#include "layer/services/descriptors/input_attachments.h"
#include "layer/services/prepass/dependencies.h"
#include "layer/services/prepass/draw_writer.h"
#include "layer/services/prepass/pass_parts.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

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

class Sweep : DrawEncoder::Output {
 public:
  Sweep(CommandBuffer& buffer, const Command& begin, bool inheritsCounting)
      : buffer_(buffer),
        device_(buffer.device),
        state_(buffer.state()),
        encoder_(DrawEncoder::of(buffer)),
        pass_(buffer.recordingData.get<SweptPass>() = {}),
        begin_(begin),
        inheritsCounting_(inheritsCounting) {
    script_.initialState = encoder_.driverState();
    script_.predicate = state_.predicate;
    script_.queries = state_.queries;
    if (const VkRenderPassBeginInfo* info = beginInfoOf(begin)) {
      script_.renderPass = device_.objects.find<RenderPass>(info->renderPass);
      dependencies_ = &script_.renderPass->privateData<SubpassDependencies>(*script_.renderPass);
      script_.awaited = dependencies_->external;
    }
    if (!device_.service<Pipelines>().target.writesLayers) pass_ = {maySortLayers()};
    noteQueries();
    encoder_.distrustDriver();
    encoder_.output = this;
    pass_.addDraw = [this](const Draw& draw, const EmulatedStages& it) { addEmulated(draw, it); };
  }

  Sweep(const Sweep&) = delete;
  ~Sweep() override {
    encoder_.output = nullptr;
    pass_ = {};
  }

  Script run() {
    forEachCommand(
        &begin_, [&](const Command& command) { visit(command); },
        [&](const Command& execute, const auto& secondary) {
          // Each command buffer has its own.
          auto privateState = std::exchange(state_.privateState, {});
          secondary();
          state_.privateState = std::move(privateState);
          state_.follow(execute, buffer_.arena, device_.objects);
          encoder_.reset();
        });
    if (std::ranges::any_of(script_.steps, &Step::sortsLayers)) {
      script_.layers = layersOf(device_, begin_);
      // Their sets are copied for each layer, and may be updated until the submission.
      script_.needsHost |= script_.layers > 1 && !device_.service<InputAttachments>().isEmpty();
      if (script_.stretches.empty()) script_.stretches.push_back({0});
    }
    return std::move(script_);
  }

 private:
  const Program* boundProgram() const {
    return state_.bound.pipeline ? programBoundBy(*state_.bound.pipeline) : nullptr;
  }

  // That matters only to a program whose layers the driver would choose.
  bool maySortLayers() {
    bool matters = false;
    auto note = [&](const Program* it) { matters |= it && leavesLayersToDriver(*it); };
    const Program* program = boundProgram();
    note(program);
    forEachCommand(&begin_, [&](const Command& command) { note(programBoundBy(command)); });
    if (!matters) return false;

    // A capture or a query is taken to last to the end of the pass.
    noteQueries();
    DrawState state = state_.bound.dynamic;
    bool sorts = false;
    forEachCommand(&begin_, [&](const Command& it) {
      state.follow(it);
      if (const auto* bind = it.tryAs<cmd::BindPipeline>();
          bind && bind->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        program = programBoundBy(it);
      }
      pass_.isCapturing |= it.id == cmd::BeginTransformFeedbackEXT::kId && emulatesCapture(device_);
      pass_.countsPrimitives |= beginsQueryOfKernels(device_, it);
      sorts |= program && kindOf(it).isDraw &&
               sortsLayers({buffer_, &it, *program, program->fixed.completedBy(state)});
    });
    return sorts;
  }

  void noteQueries() {
    queries_ = state_.queries.size();
    const std::vector<CountingQuery> counting = countingAmong(device_, state_.queries);
    pass_.isCounted = inheritsCounting_ || !counting.empty();
    pass_.countsPrimitives = std::ranges::any_of(counting, [](const CountingQuery& it) {
      return it.pool->isStandIn && it.pool->type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT;
    });
  }

  void visit(const Command& command) {
    if (kindOf(command).isDraw) return encoder_.encode(command);
    if (takesCapture(command)) return;
    state_.follow(command, buffer_.arena, device_.objects);
    if (!kindOf(command).keyOf) {
      noteDependency(command);
      makeInline(command);
      if (state_.queries.size() != queries_) noteQueries();
      // Only the player of parts keeps such a query from the driver.
      if (script_.stretches.empty() && beginsQueryOfKernels(device_, command))
        script_.stretches.push_back({0});
    }
    encoder_.encode(command);
  }

  void addCommand(const Command& command) override { script_.steps.push_back({&command}); }

  void addGatedDraw(const Command& draw, uint32_t firstDraw) override {
    enterStretch(false);
    writer_.addGated(draw, firstDraw);
  }

  void addEmulated(const Draw& draw, const EmulatedStages& stages) {
    if (!stages.plan.fused) {
      enterStretch(stages.plan.readsImages);
      return writer_.addStored(draw, stages, script_.viewMaskOf(subpass_), pass_.isCapturing);
    }
    if (indirectDrawsOf(device_, *draw.command)) enterStretch(false);
    writer_.addFused(draw, stages);
  }

  void noteDependency(const Command& command) {
    const Dependence dependence =
        startsSubpass(command) ? dependencies_->subpasses.at(++subpass_) : dependenceOf(command);
    mustSplit_ |= dependence == Dependence::OnPass ||
                  (dependence == Dependence::OnCounters && hasDriverCaptured_);
    // Events that are awaited in a pass were set before it.
    if (command.id == cmd::WaitEvents::kId || command.id == cmd::WaitEvents2::kId) {
      script_.awaited = script_.awaited | kAllWork;
    }
  }

  // Before each step that has work in compute.
  void enterStretch(bool readsImages) {
    if (script_.stretches.empty()) script_.stretches.push_back({0});
    if (readsImages && script_.renderPass) {
      mustSplit_ |= changesSampledLayout(*script_.renderPass, splitSubpass_, subpass_);
    }
    if (!std::exchange(mustSplit_, false)) return;
    script_.stretches.push_back({script_.steps.size()});
    splitSubpass_ = subpass_;
    hasDriverCaptured_ = false;
  }

  // The pipeline stays the same until the capture ends, but the variant may not.
  bool needsCaptureInCompute(const Command& begin) const {
    if (emulatesCapture(device_)) return true;
    const Program* program = boundProgram();
    if (!program) return false;
    if (program->own.fetchesVertices()) return true;
    DrawState state = state_.bound.dynamic;
    for (const Command* it = &begin; it && it->id != cmd::EndTransformFeedbackEXT::kId;
         it = it->next) {
      state.follow(*it);
      if (beginsQueryOfKernels(device_, *it)) return true;
      if (!kindOf(*it).isDraw) continue;
      const Draw draw{buffer_, it, *program, program->fixed.completedBy(state)};
      if (std::ranges::any_of(program->rules, [&](auto& rule) { return rule.applies(draw); })) {
        return true;
      }
    }
    return false;
  }

  bool takesCapture(const Command& command) {
    if (const auto* begin = command.tryAs<cmd::BeginTransformFeedbackEXT>()) {
      if (!needsCaptureInCompute(command)) {
        // The pass cannot be split while the driver captures.
        if (mustSplit_) enterStretch(false);
        hasDriverCaptured_ = true;
        return false;
      }
      enterStretch(false);
      writer_.addCaptureMark(kBeginCapture, *begin);
      return pass_.isCapturing = true;
    }
    const auto* end = command.tryAs<cmd::EndTransformFeedbackEXT>();
    if (!end || !std::exchange(pass_.isCapturing, false)) return false;
    writer_.addCaptureMark(kEndCapture, *end);
    return true;
  }

  CommandBuffer& buffer_;
  const Device& device_;
  BoundState& state_;
  DrawEncoder& encoder_;
  SweptPass& pass_;
  const Command& begin_;
  const bool inheritsCounting_;
  Script script_;
  DrawWriter writer_{buffer_, script_};
  const SubpassDependencies* dependencies_ = nullptr;
  size_t queries_ = 0;  // That are active.
  uint32_t subpass_ = 0;
  std::optional<uint32_t>
      splitSubpass_;  // In which the last stretch starts, unless it is the first.
  bool mustSplit_ = false;
  bool hasDriverCaptured_ = false;  // In this stretch.
};

}  // namespace

Script sweepPass(CommandBuffer& buffer, const Command& begin, bool isCounted) {
  return Sweep(buffer, begin, isCounted).run();
}

}  // namespace underpass::layer
