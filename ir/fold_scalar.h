#pragma once

#include <array>
#include <optional>

#include "ir/instruction.h"

namespace underpass::ir {

struct Operation {
  spv::Op op;
  Word glsl = 0;  // With OpExtInst, the operation of GLSL.std.450.
};

// One component of `fold`, on zero-extended bits. `operandType` is that of the first operand.
std::optional<uint64_t> foldScalar(Operation operation, const Instruction* resultType,
                                   const Instruction* operandType, std::array<uint64_t, 3> bits);

}  // namespace underpass::ir
