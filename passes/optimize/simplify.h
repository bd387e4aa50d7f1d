#pragma once

#include "ir/module.h"

namespace underpass::passes {

// Needs: a module that is already specialized. Lowerings run it on a scratch copy, so that the
//   driver gets code as close to the application's as possible.
// Does: freezes specialization constants, promotes variables, folds constants and removes dead
//   code. Leaves: what an analysis wants before it asks what a value is.
bool simplify(ir::Module& module);

}  // namespace underpass::passes
