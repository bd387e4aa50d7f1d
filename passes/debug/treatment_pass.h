#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// A treatment of the shaders that a filter chose. `kEdit` takes an entry point, and returns whether
// it changed anything. One that also takes a colour is for fragment shaders only.
template <Treatment kTreatment, auto kEdit>
Pass treatmentPass() {
  constexpr bool kPaints = !std::is_invocable_v<decltype(kEdit), ir::EntryPoint>;
  auto isAskedFor = [](const Shader& shader, const PipelineState&, const Target&) {
    const bool isEmptied =
        shader.isPlaceholder || (shader.treatments[kSkip] && kTreatment != kSkip);
    return shader.treatments[kTreatment] && !isEmptied &&
           (!kPaints || shader.stage == spv::ExecutionModelFragment);
  };
  auto run = [](Stage& stage, const Target&, [[maybe_unused]] const Colour& colour) {
    constexpr std::string_view kName = kTreatmentNames[kTreatment];
    if constexpr (kPaints) {
      if (kEdit(stage.entry, colour)) return stage.note(kName);
    } else {
      if (kEdit(stage.entry)) return stage.note(kName);
    }
    stage.notes.push_back(std::string(kName) + " changes nothing in " + stage.shader.name);
  };
  return {.name = kTreatmentNames[kTreatment], .isAskedFor = isAskedFor, .runOnStage = run};
}

}  // namespace underpass::passes
