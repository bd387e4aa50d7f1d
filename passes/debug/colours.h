#pragma once

#include "ir/entry_point.h"
#include "passes/core/treatments.h"

// Passes that make a fragment shader show something. Each acts on its colour outputs as they are at
// its exit, and returns whether it changed anything.
namespace underpass::passes {

// Needs: an isolated fragment shader.
// Does: stores the colour in every colour output. An integer output gets it on a scale of 255.
// Leaves: the shader's own code, so it still discards and writes depth; and second blend sources.
bool paintFragments(const ir::EntryPoint& entry, const Colour& colour);

// Needs: an isolated fragment shader.
// Does: paints a location if any of its components is NaN or infinite.
// Leaves: integer outputs, and those that the shader never writes.
bool showNonFinite(const ir::EntryPoint& entry, const Colour& colour);

// Needs: an isolated fragment shader, and `flag`, a Private bool.
// Does: mixes the outputs half and half with the colour where the flag is true.
// Leaves: outputs that the shader never writes.
bool tintWhere(const ir::EntryPoint& entry, ir::Instruction* flag, const Colour& colour);

}  // namespace underpass::passes
