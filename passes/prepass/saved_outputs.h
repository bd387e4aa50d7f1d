#pragma once

#include "passes/prepass/layout.h"
#include "passes/prepass/prepass.h"

namespace underpass::passes::prepass {

// Those of the stage's outputs that its record holds, with the position first.
std::vector<SavedOutput> savedOutputsOf(const ir::EntryPoint& last, const Layout& layout);

}  // namespace underpass::passes::prepass
