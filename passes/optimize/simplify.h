#pragma once

#include "ir/module.h"

namespace underpass::passes {

// Freezes specialization constants, promotes variables, folds constants and removes dead code: what
// an analysis wants before it asks what a value is. Lowerings run it on a scratch copy, so that the
// driver gets code as close to the application's as possible.
bool simplify(ir::Module& module);

}  // namespace underpass::passes
