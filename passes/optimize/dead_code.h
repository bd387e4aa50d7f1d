#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// Removes functions, globals and pure instructions that no entry point needs. Declared inputs and
// outputs, specialization constants and global debug information stay.
bool removeDeadCode(ir::Module& module);

// The same without touching the body of any function that stays. Even a dead load can matter: a
// fragment shader that mentions SampleId runs once per sample.
bool removeUnusedGlobals(ir::Module& module);

// Removes every other entry point, with what only those need.
bool isolateEntryPoint(const ir::EntryPoint& entry);

// Removes source-level debug information, such as that of glslang's -gV. Names and lines stay.
void removeDebugInfo(ir::Module& module);

}  // namespace underpass::passes
