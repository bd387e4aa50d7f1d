#pragma once

#include <optional>

#include "ir/module.h"

namespace underpass::ir {

Instruction* boolConstant(Module& module, bool value);
Instruction* intConstant(Module& module, int32_t value);
Instruction* uintConstant(Module& module, Word value);
Instruction* floatConstant(Module& module, float value);
// Of any boolean, integer or floating-point type.
Instruction* scalarConstant(Module& module, Instruction* type, uint64_t bits);
// `scalar` in each of `count` components.
Instruction* splatConstant(Module& module, Instruction* scalar, Word count);
Instruction* nullConstant(Module& module, Instruction* type);
Instruction* undefined(Module& module, Instruction* type);

// A constant that specialization cannot change, in any of its parts.
bool isFixedConstant(const Instruction* value);
// The zero-extended bits of a fixed scalar constant. Null and other values give nothing.
std::optional<uint64_t> scalarBits(const Instruction* value);
// The same for an integer that fits a word.
std::optional<Word> indexValue(const Instruction* value);
// One element of a fixed composite constant, or null.
Instruction* constantElement(Module& module, Instruction* composite, Word index);

}  // namespace underpass::ir
