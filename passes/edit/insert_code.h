#pragma once

#include <functional>

#include "ir/builder.h"
#include "ir/interface.h"

namespace underpass::passes {

// Run `code` first thing in the shader, or wherever its outputs take effect: at each emit of a
// geometry shader and at each return of any other. The code goes into a function of its own, so it
// may have control flow, and the application's blocks and phis stay as they are.
using Code = std::function<void(ir::Builder&)>;
void runAtEntry(const ir::EntryPoint& entry, std::string_view name, const Code& code);
void runAtOutput(const ir::EntryPoint& entry, std::string_view name, const Code& code);

// A pointer to a built-in input, which is declared with `type` if the shader lacks it.
ir::Instruction* builtInInput(ir::Builder& b, const ir::Interface& interface, spv::BuiltIn builtIn,
                              ir::Instruction* type);
ir::Instruction* addBuiltIn(ir::Module& module, spv::StorageClass storage, spv::BuiltIn builtIn,
                            ir::Instruction* type);

}  // namespace underpass::passes
