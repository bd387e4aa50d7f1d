#pragma once

#include <any>

#include "ir/interface.h"
#include "passes/core/pipeline_state.h"
#include "passes/core/stage.h"

namespace underpass::passes {

// A pipeline that is being lowered. A pass may change all of it for the passes that follow.
struct Pipeline {
  PipelineState state;
  Target target;
  std::vector<Stage> stages;  // In the order in which they run.
  std::vector<std::string> notes;
  std::vector<std::string_view> causes;  // Emulated features that it is known to use.
  DrawInputs drawInputs;
  std::any prepassPlan;  // Its type is the pre-pass's own.

  // Null if there is none.
  Stage* fragment() {
    return stages.back().is(spv::ExecutionModelFragment) ? &stages.back() : nullptr;
  }
  std::span<Stage> beforeRasterizer() {
    return std::span(stages).first(stages.size() - (fragment() ? 1 : 0));
  }
};

// A row of the list in passes/pipeline/passes.cpp. Any of the functions may be null.
struct Pass {
  std::string_view name;  // As logs and dumps spell it.

  // When it applies to a shader: if either of these says so. The first needs no code. The second
  // sees the code as the earlier passes left it, and also tells `inspectModule` that a module must
  // be lowered.
  bool (*isAskedFor)(const Shader&, const PipelineState&, const Target&) = nullptr;
  bool (*isNeededBy)(ir::Module&, const Parameters&, const Target&) = nullptr;

  // What its result depends on is what it is given, so it has only one of these. The first runs on
  // each stage that the pass applies to, and its result is kept for other pipelines with the same
  // shader. The second runs once if the pass applies to any stage, and then only the result of the
  // whole pipeline is kept.
  void (*runOnStage)(Stage&, const Target&, const Colour&) = nullptr;
  void (*runOnPipeline)(Pipeline&) = nullptr;

  // What it keeps from the driver, and so what a module's stand-in must lose. The first returns
  // whether it removed any.
  bool (*dropCapabilities)(ir::Module&, const Target&) = nullptr;
  bool (*replacesBuiltIn)(const ir::InterfaceItem&, const Target&) = nullptr;
};

// A lowering of one kind of stage that the setting `lower` names. `kEdit` returns whether it
// changed anything.
template <Lowering kLowering, spv::ExecutionModel kStage, bool (*kEdit)(const ir::EntryPoint&)>
Pass loweringPass() {
  return {.name = kLoweringNames[kLowering],
          .isAskedFor =
              [](const Shader& shader, const PipelineState& state, const Target&) {
                return state.lowerings[kLowering] && shader.stage == kStage;
              },
          .runOnStage =
              [](Stage& stage, const Target&, const Colour&) {
                if (kEdit(stage.entry)) stage.note(kLoweringNames[kLowering]);
              }};
}

}  // namespace underpass::passes
