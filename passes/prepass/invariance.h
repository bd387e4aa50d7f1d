#pragma once

#include "ir/entry_point.h"
#include "passes/core/state.h"

namespace underpass::passes::prepass {

// A kernel has no outputs to be Invariant. So this forbids the driver to fuse or reorder whatever
// can go into such an output. Returns whether that changed anything.
bool keepInvariance(const ir::EntryPoint& entry);

// Whether its shaders need that even where they do not become kernels.
bool mustSpellOutInvariance(const ir::Module& module, const Target& target);

}  // namespace underpass::passes::prepass
