#pragma once

#include "ir/module.h"

namespace underpass::passes {

// Needs: any module.
// Does: turns function variables into SSA values and phis.
// Leaves: a variable that is indexed dynamically, is passed to a call, or holds anything but
//   numbers and booleans.
bool promoteVariables(ir::Module& module);

}  // namespace underpass::passes
