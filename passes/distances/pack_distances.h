#pragma once

#include "passes/distances/plan.h"

namespace underpass::passes {

// Replaces the emulated built-ins among a stage's inputs by the link's varyings, and returns the
// variables of those. What the link does not carry reads as zero.
std::vector<ir::Instruction*> unpackInputs(const ir::EntryPoint& entry, const Link& link,
                                           const Target& target);

// The same for its outputs.
void packOutputs(const ir::EntryPoint& entry, const Link& link, const Target& target);

}  // namespace underpass::passes
