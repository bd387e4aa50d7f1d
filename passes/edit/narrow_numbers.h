#pragma once

#include "ir/builder.h"

// Numbers of fewer than 32 bits. A shader that lacks Float16 or Int16 may still have them in its
// inputs and outputs, but can only load, convert and store them, and has no other variable of them.
namespace underpass::passes {

// Whether the type is such a number, or a vector of them, in a module that cannot compute with it.
bool isStorageOnly(const ir::Module& module, ir::Instruction* type);

// The type with 32 bits for each of a number's or vector's components.
ir::Instruction* widened(ir::Module& module, ir::Instruction* type);
ir::Instruction* convertWidth(ir::Builder& b, ir::Instruction* value, ir::Instruction* type);

// Readies the accesses to an input or output with 16-bit numbers for another storage class. Copies
// go vector by vector, and a rounding mode, which needs a 16-bit output, becomes arithmetic.
void prepareNarrowAccesses(ir::Module& module, ir::Instruction* variable);

}  // namespace underpass::passes
