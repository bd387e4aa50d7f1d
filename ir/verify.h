#pragma once

#include <optional>

#include "ir/error.h"
#include "ir/module.h"

namespace underpass::ir {

// Checks what passes rely on and must keep: use lists, definitions before uses, the shape of
// blocks and phis, and the types of memory accesses, calls and returns. Returns the first fault.
// It leaves the rest of SPIR-V's rules to spirv-val.
std::optional<Error> verify(const Module& module);

}  // namespace underpass::ir
