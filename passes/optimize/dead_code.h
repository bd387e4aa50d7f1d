#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// Needs: any module.
// Does: removes functions, globals and pure instructions that no entry point needs.
// Leaves: declared inputs and outputs, specialization constants and global debug information.
bool removeDeadCode(ir::Module& module);

// Needs: any module.
// Does: removes only the functions and globals among those.
// Leaves: the body of every function that stays. Even a dead load can matter: a fragment shader
//   that mentions SampleId runs once per sample.
bool removeUnusedGlobals(ir::Module& module);

// Needs: an entry point of any module.
// Does: removes every other entry point, with what only those need.
// Leaves: an isolated entry point, which is what most passes need.
bool isolateEntryPoint(const ir::EntryPoint& entry);

// Needs: any module.
// Does: removes source-level debug information, such as that of glslang's -gV.
// Leaves: names and lines.
void removeDebugInfo(ir::Module& module);

}  // namespace underpass::passes
