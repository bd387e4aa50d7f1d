#pragma once

#include <span>

#include "ir/module.h"
#include "passes/core/state.h"

namespace underpass::passes {

// Makes these values the defaults of their specialization constants, which stay specializable.
bool specialize(ir::Module& module, std::span<const SpecValue> values);

// Turns specialization constants into plain ones with their default values, wherever those can be
// worked out.
bool freezeSpecConstants(ir::Module& module);

}  // namespace underpass::passes
