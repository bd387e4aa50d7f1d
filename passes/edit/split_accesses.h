#pragma once

#include "ir/access.h"
#include "ir/module.h"

namespace underpass::passes {

// Brings a global variable's accesses into a form that can be redirected one by one, and returns
// them: none is a call or a copy, and each has a path of at least `depth` indices. Loads and stores
// of larger parts are split, and a function that receives a pointer into the variable is replaced
// by a copy that names the variable itself.
std::vector<ir::Access> splitAccesses(ir::Module& module, ir::Instruction* variable, size_t depth);

// The operands of a load or store. One through a device address must state an alignment.
ir::Args withAlignment(ir::Args access, ir::Word bytes);

}  // namespace underpass::passes
