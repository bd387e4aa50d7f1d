#pragma once

#include "ir/entry_point.h"

// The usual cures for drivers' faults. None changes what a correct program means. Each works on an
// isolated entry point of any stage, and returns whether it changed anything.
namespace underpass::passes {

// Gives zero to variables and outputs that would start undefined, and to undefined values.
bool zeroVariables(const ir::EntryPoint& entry);
bool dropRelaxedPrecision(const ir::EntryPoint& entry);
bool makePositionInvariant(const ir::EntryPoint& entry);
// Specialization constants become plain ones with their default values, and what follows from
// them is folded.
bool foldSpecConstants(const ir::EntryPoint& entry);

}  // namespace underpass::passes
