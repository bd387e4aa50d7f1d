#pragma once

#include "ir/entry_point.h"

// The usual cures for drivers' faults. None changes what a correct program means. Each returns
// whether it changed anything.
namespace underpass::passes {

// Needs: an isolated entry point of any stage.
// Does: gives zero to variables and outputs that would start undefined, and to undefined values.
// Leaves: memory and outputs that invocations share, and built-ins for which zero would hide what
//   is drawn, such as the sample mask.
bool zeroVariables(const ir::EntryPoint& entry);

// Needs: an isolated entry point of any stage.
// Does: removes every RelaxedPrecision decoration.
// Leaves: 16-bit types.
bool dropRelaxedPrecision(const ir::EntryPoint& entry);

// Needs: an isolated entry point of any stage.
// Does: decorates a Position output that the shader writes as Invariant.
// Leaves: the code.
bool makePositionInvariant(const ir::EntryPoint& entry);

// Needs: an isolated entry point of any stage, already specialized.
// Does: makes specialization constants plain, spells the workgroup size as LocalSize, and folds
//   what follows from them.
// Leaves: the code of a fragment shader that reads an input per sample, since folding could remove
//   the read and so change how often it runs.
bool foldSpecConstants(const ir::EntryPoint& entry);

}  // namespace underpass::passes
