#pragma once

#include "passes/core/treatments.h"
#include "passes/distances/plan.h"

namespace underpass::passes {

// Makes a fragment shader reject what clipping and culling would have removed, as if those samples
// had never been covered: derivatives stay valid, and nothing is written. `varyings` are the link's
// Input variables; `samples` matters to the gradient method only.
void testDistances(const ir::EntryPoint& entry, const Link& link,
                   const std::vector<ir::Instruction*>& varyings, CoverageMethod method,
                   ir::Word samples, const Target& target);

// Tints the fragments that the test would reject, and keeps them.
void tintClipped(const ir::EntryPoint& entry, const Link& link,
                 const std::vector<ir::Instruction*>& varyings, const Target& target,
                 const Colour& tint);

// Makes a fragment shader write its sample mask, with no effect, unless it does already.
bool writeSampleMask(const ir::EntryPoint& entry);

// A fragment shader that does nothing, to put the test in when a pipeline has none.
ir::EntryPoint addEmptyFragmentShader(ir::Module& module, bool writesAlpha);

}  // namespace underpass::passes
