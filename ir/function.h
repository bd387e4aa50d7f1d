#pragma once

#include <vector>

#include "ir/instruction.h"

namespace underpass::ir {

// An OpLabel and what follows it: phis, the body, an optional merge instruction, a terminator.
class Block : public Instruction {
 public:
  InstructionList& body() { return body_; }
  const InstructionList& body() const { return body_; }

  Instruction* terminator() const;
  // Its OpSelectionMerge or OpLoopMerge, or null.
  Instruction* merge() const;
  // In operand order; a block that is named twice appears twice.
  std::vector<Block*> successors() const;
  std::vector<Instruction*> phis() const;
  // The earliest instruction before which new code may go: past phis and variables.
  Instruction* firstInsertionPoint() const;

 private:
  friend class Module;
  Block() = default;

  InstructionList body_{this};
};

// An OpFunction. Its type is the return type.
class Function : public Instruction {
 public:
  InstructionList& parameters() { return parameters_; }
  const InstructionList& parameters() const { return parameters_; }
  InstructionList& blockList() { return blocks_; }
  auto blocks() const { return blocks_.as<Block>(); }
  // Its OpFunctionEnd, then any non-semantic instructions that precede the next function.
  InstructionList& epilogue() { return epilogue_; }
  const InstructionList& epilogue() const { return epilogue_; }

  Block* entryBlock() const;
  // A snapshot of every instruction in its blocks, safe to walk while editing.
  std::vector<Instruction*> instructions() const;
  // The OpFunctionCall instructions that call it.
  std::vector<Instruction*> callers() const;
  void eraseWithBody();

 private:
  friend class Module;
  Function() = default;

  InstructionList parameters_{this};
  InstructionList blocks_{this};
  InstructionList epilogue_{this};
};

// A view of OpFunctionCall.
struct Call {
  Instruction* instruction;

  Function* callee() const { return instruction->value(0)->asFunction(); }
  // The callee's parameter that receives this operand of the call.
  Instruction* parameterFor(const Operand& argument) const;
  Instruction* argumentFor(const Instruction* parameter) const;
};

// What an OpBranchConditional or OpSwitch decides on; null for other terminators.
Instruction* selectorOf(const Instruction* terminator);
// Where such a terminator goes when its selector has these bits.
Block* branchTarget(const Instruction* terminator, uint64_t selector);

// `root` and all that it can call, each once, `root` first.
std::vector<Function*> callTree(Function* root);

}  // namespace underpass::ir
