#include "passes/debug/treat_stage.h"

#include "passes/debug/colours.h"
#include "passes/debug/empty_shader.h"
#include "passes/debug/workarounds.h"

namespace underpass::passes {

void treatStage(Stage& stage, const Colour& colour, std::vector<std::string>& notes) {
  auto treat = [&](Treatment treatment, auto pass, const auto&... arguments) {
    if (!stage.shader.treatments[treatment]) return;
    if (pass(stage.entry, arguments...)) return stage.note(kTreatmentNames[treatment]);
    notes.push_back(std::string(kTreatmentNames[treatment]) + " changes nothing in " +
                    stage.shader.name);
  };
  if (stage.shader.isPlaceholder) {
    emptyShader(stage.entry);
    return stage.note(kPlaceholderPass);
  }
  if (stage.shader.treatments[kSkip]) return treat(kSkip, emptyShader);
  treat(kFoldSpecConstants, foldSpecConstants);
  treat(kZeroVariables, zeroVariables);
  treat(kDropRelaxedPrecision, dropRelaxedPrecision);
  treat(kInvariantPosition, makePositionInvariant);
  if (!stage.is(spv::ExecutionModelFragment)) return;
  treat(kShowNan, showNonFinite, colour);
  treat(kPaint, paintFragments, colour);
}

}  // namespace underpass::passes
