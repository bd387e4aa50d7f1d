#pragma once

#include "ir/grammar.h"
#include "ir/instruction.h"

// What kind of thing an instruction is, and what running it can do. For one that is newer than this
// build, every answer is the cautious one.
namespace underpass::ir {

enum class ExtendedSet { Glsl, NonSemantic, OtherIdsOnly, Unknown };

ExtendedSet extendedSetOf(const Instruction* import);
// Is it this operation of GLSL.std.450? Its arguments start at kFirstExtendedArgument.
bool isGlsl(const Instruction* instruction, Word operation);
inline constexpr size_t kFirstExtendedArgument = 2;
bool isInterpolation(const Instruction* instruction);

// Inline, as the reader asks about every instruction.
inline bool isType(const Instruction* instruction) {
  const spirv::OpInfo* info = spirv::findOp(instruction->op());
  return info && info->opClass == spirv::OpClass::Type;
}
// Specialization constants included.
bool isConstant(const Instruction* instruction);
bool isSpecConstant(const Instruction* instruction);
bool isVariable(const Instruction* instruction);
bool isTerminator(const Instruction* instruction);
bool isEmit(const Instruction* instruction);
// Source-level debug information: it may go, and keeps nothing alive.
bool isDebugInfo(const Instruction* instruction);

// May it be removed when its result is unused?
bool isPure(const Instruction* instruction);
// May it write a buffer or an image? A call does not count; its callee's instructions do.
bool writesExternalMemory(const Instruction* instruction);
// Does it need the other invocations of its quad to be running, as derivatives do?
bool needsNeighbours(const Instruction* instruction);
bool discardsFragment(const Instruction* instruction);

}  // namespace underpass::ir
