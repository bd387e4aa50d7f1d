#pragma once

#include "ir/module.h"

namespace underpass::ir {

// Adds a copy of a function to its module, with fresh ids and without debug information.
Function* cloneFunction(Module& module, const Function* original);

}  // namespace underpass::ir
