#pragma once

#include <span>

#include "ir/module.h"
#include "passes/core/state.h"

namespace underpass::passes {

// Needs: any module. A value for an id that it lacks is ignored.
// Does: makes these values the defaults of their specialization constants.
// Leaves: the constants specializable.
bool specialize(ir::Module& module, std::span<const SpecValue> values);

// Needs: a module that is already specialized.
// Does: turns specialization constants into plain ones with their default values.
// Leaves: those whose value cannot be worked out.
bool freezeSpecConstants(ir::Module& module);

}  // namespace underpass::passes
