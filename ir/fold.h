#pragma once

#include "ir/module.h"

namespace underpass::ir {

// The constant that `op` gives for `args`, whose values are all fixed constants. Null if the
// operation is not folded, or if its result would be undefined or would depend on the device.
Instruction* fold(Module& module, spv::Op op, Instruction* type, const Args& args);

// A specialization constant's value, given its operands' values in `args`. Null if not foldable.
Instruction* foldSpecConstant(Module& module, const Instruction* constant, const Args& args);

// The fixed constant that `value` equals when every specialization constant has its default value,
// or null.
Instruction* defaultValue(Module& module, Instruction* value);

}  // namespace underpass::ir
