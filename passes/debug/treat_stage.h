#pragma once

#include "passes/core/stage.h"

namespace underpass::passes {

// Runs the treatments that the stage's shader asks for, but for showing what is clipped: that one
// is part of lowering distances. Each that changes nothing adds a note.
void treatStage(Stage& stage, const Colour& colour, std::vector<std::string>& notes);

}  // namespace underpass::passes
