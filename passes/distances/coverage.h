#pragma once

#include "ir/builder.h"
#include "passes/distances/plan.h"

namespace underpass::passes {

struct CoverageInputs {
  const Link& link;
  const std::vector<ir::Instruction*>& varyings;  // The link's Input variables.
  const ir::Interface& interface;
  CoverageMethod method;
  ir::Word samples;  // For the gradient method.
  const Target& target;
};

struct Coverage {
  ir::Instruction* rejected;  // True if no sample is left.
  ir::Instruction* mask;      // The samples that are left, as a uint; null for the centre method.
};

// Emits the fragment shader's test. It takes derivatives, so it must run in uniform control flow.
Coverage emitCoverage(ir::Builder& b, const CoverageInputs& inputs);

}  // namespace underpass::passes
