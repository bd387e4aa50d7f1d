#include "passes/treat_stage.h"

#include "passes/debug/colours.h"
#include "passes/debug/empty_shader.h"
#include "passes/debug/workarounds.h"

namespace underpass::passes {

void treatStage(Stage& stage, const Colour& colour) {
  auto treat = [&](Treatment treatment, auto pass, const auto&... arguments) {
    if (stage.shader.treatments[treatment] && pass(stage.entry, arguments...)) {
      stage.note(kTreatmentNames[treatment]);
    }
  };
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
