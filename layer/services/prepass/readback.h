#pragma once

#include "layer/services/prepass/rounds.h"

// Brings to the host what decides a draw's size. Unless all of that is in the commands, these wait
// for the GPU.
namespace underpass::layer {

// One draw of the command at a step.
struct KnownDraw {
  size_t step;
  DirectDraw draw;
  uint32_t number;
};

// The stored draws among these steps, without those that a predicate or a count leaves out.
std::vector<KnownDraw> readDraws(Rounds& rounds, size_t firstStep, size_t endStep);

// The indices of each of the first few draws, or none for one whose indices do not restart. It
// gives at least one draw's.
std::vector<std::vector<uint32_t>> readIndices(Rounds& rounds, std::span<const KnownDraw> draws);

}  // namespace underpass::layer
