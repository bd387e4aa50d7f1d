#pragma once

#include <functional>

#include "ir/builder.h"
#include "ir/interface.h"

// Both take a built-in input that is a 32-bit integer, or FrontFacing, out of the interface. They
// return false, and change nothing, if the shader does not read it.
namespace underpass::passes {

bool replaceWithConstant(const ir::EntryPoint& entry, spv::BuiltIn builtIn, ir::Word value);

// `compute` runs once, at entry. It may declare the built-in anew.
bool replaceAtEntry(const ir::EntryPoint& entry, spv::BuiltIn builtIn,
                    const std::function<ir::Instruction*(ir::Builder&)>& compute);

}  // namespace underpass::passes
