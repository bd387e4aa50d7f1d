#pragma once

#include <span>
#include <vector>

#include "ir/grammar.h"
#include "ir/instruction.h"

namespace underpass::ir::spirv {

// A run of an instruction's operand words that means one thing.
struct Field {
  Category category;  // Id, Literal, String, Number, SpecOpcode, ValueEnum, BitEnum or Raw.
  uint16_t first;
  uint16_t count;
  const OperandKind* kind;  // For enumerations.
};

// Splits the words that follow the result id into fields. Whatever the grammar does not explain
// becomes one last Raw field. `first` is the value that operand 0 names, if it is known: it decides
// how OpSwitch and OpExtInst are laid out. Returns false if the words end too early.
bool decodeOperands(spv::Op op, std::span<const Word> words, const Instruction* first,
                    std::vector<Field>& fields);

}  // namespace underpass::ir::spirv
