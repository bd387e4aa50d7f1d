#include "passes/optimize/simplify.h"

#include "passes/optimize/dead_code.h"
#include "passes/optimize/fold_constants.h"
#include "passes/optimize/promote_variables.h"
#include "passes/optimize/specialize.h"

namespace underpass::passes {

bool simplify(ir::Module& module) {
  bool changed = freezeSpecConstants(module);
  changed |= promoteVariables(module);
  changed |= foldConstants(module);
  changed |= removeDeadCode(module);
  return changed;
}

}  // namespace underpass::passes
