#pragma once

#include "ir/module.h"

namespace underpass::passes {

// Turns function variables into SSA values and phis. A variable stays in memory if it is indexed
// dynamically, is passed to a call, or holds anything but numbers and booleans.
bool promoteVariables(ir::Module& module);

}  // namespace underpass::passes
