#pragma once

#include "passes/stage.h"

namespace underpass::passes {

// Runs the treatments that the stage's shader asks for, but for showing what is clipped: that one
// is part of lowering distances.
void treatStage(Stage& stage, const Colour& colour);

}  // namespace underpass::passes
