#pragma once

#include <functional>

#include "ir/module.h"

// Takes apart and puts together the constants that variables start with. Specialization constants
// stay such.
namespace underpass::passes {

// Null if it has none.
ir::Instruction* initializerOf(const ir::Instruction* variable);

// An element or a member of any composite constant.
ir::Instruction* partOf(ir::Module& module, ir::Instruction* constant, ir::Word index);

// The constant of a composite type that has these parts.
ir::Instruction* composeConstant(ir::Module& module, ir::Instruction* type,
                                 const std::function<ir::Instruction*(ir::Word index)>& part);

}  // namespace underpass::passes
