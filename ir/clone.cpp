#include "ir/clone.h"

#include <unordered_map>

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/error.h"

namespace underpass::ir {

Function* cloneFunction(Module& module, const Function* original) {
  std::unordered_map<const Instruction*, Instruction*> copies;
  auto copy = [&](const Instruction* from, InstructionList& to) {
    if (from->isUnknown() || from->firstRawOperand() != from->size()) {
      unsupported(from->describe() + " must be copied, but is newer than this build");
    }
    Instruction* result =
        module.create(from->op(), from->hasType() ? from->type() : nullptr, from->args());
    result->setLine(from->line());
    copyAnnotations(module, from, result);
    to.append(result);
    return copies[from] = result;
  };

  Function* clone = copy(original, module.section(Section::Functions))->asFunction();
  copies.clear();  // A function that calls itself is malformed, and must not be hidden.
  for (const Instruction* parameter : original->parameters()) copy(parameter, clone->parameters());
  for (const Block* block : original->blocks()) {
    Block* newBlock = copy(block, clone->blockList())->asBlock();
    for (const Instruction* instruction : block->body()) {
      if (!isDebugInfo(instruction)) copy(instruction, newBlock->body());
    }
  }
  clone->epilogue().append(module.create(spv::OpFunctionEnd, nullptr));

  for (const Instruction* instruction : clone->instructions()) {
    for (Operand& operand : instruction->operands()) {
      if (const auto found = copies.find(operand.value()); found != copies.end()) {
        operand.set(found->second);
      }
    }
  }
  return clone;
}

}  // namespace underpass::ir
