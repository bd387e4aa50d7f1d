#pragma once

#include "ir/entry_point.h"
#include "passes/core/treatments.h"

// Passes that make a fragment shader show something. Each acts on all its colour outputs as they
// are at its exit, and returns whether it changed anything.
namespace underpass::passes {

bool paintFragments(const ir::EntryPoint& entry, const Colour& colour);
// Paints an output if any of its components is NaN or infinite.
bool showNonFinite(const ir::EntryPoint& entry, const Colour& colour);
// Mixes the outputs half and half with the colour where `flag`, a Private bool, is true.
bool tintWhere(const ir::EntryPoint& entry, ir::Instruction* flag, const Colour& colour);

}  // namespace underpass::passes
