#include "ir/function.h"

#include <unordered_map>
#include <unordered_set>

#include "ir/effects.h"
#include "ir/error.h"

namespace underpass::ir {

Instruction* Block::terminator() const {
  if (body_.empty()) malformed(describe() + " starts an empty block");
  return body_.back();
}

Instruction* Block::merge() const {
  Instruction* before = terminator()->previous();
  return before && (before->is(spv::OpSelectionMerge) || before->is(spv::OpLoopMerge)) ? before
                                                                                       : nullptr;
}

std::vector<Block*> Block::successors() const {
  std::vector<Block*> result;
  for (const Operand& operand : terminator()->operands()) {
    Instruction* target = operand.value();
    if (target && target->is(spv::OpLabel) && target->function() == function()) {
      result.push_back(target->asBlock());
    }
  }
  return result;
}

std::vector<Instruction*> Block::phis() const {
  std::vector<Instruction*> result;
  for (Instruction* instruction : body_) {
    if (instruction->is(spv::OpPhi)) {
      result.push_back(instruction);
    } else if (!isDebugInfo(instruction)) {
      break;
    }
  }
  return result;
}

Instruction* Block::firstInsertionPoint() const {
  Instruction* point = body_.front();
  for (Instruction* instruction : body_) {
    if (instruction->is(spv::OpPhi) || isVariable(instruction)) {
      point = instruction->next();
    } else if (!isDebugInfo(instruction) && !instruction->isUnknown()) {
      break;
    }
  }
  return point;
}

Block* Function::entryBlock() const {
  if (blocks_.empty()) malformed(describe() + " has no body");
  return blocks_.front()->asBlock();
}

std::vector<Instruction*> Function::instructions() const {
  std::vector<Instruction*> result;
  for (const Block* block : blocks()) {
    for (Instruction* instruction : block->body()) result.push_back(instruction);
  }
  return result;
}

std::vector<Instruction*> Function::callers() const {
  std::vector<Instruction*> result;
  for (const Operand* use : uses()) {
    if (use->user()->is(spv::OpFunctionCall) && use->index() == 0) result.push_back(use->user());
  }
  return result;
}

void Function::eraseWithBody() {
  for (Instruction* instruction : instructions()) instruction->erase();
  for (InstructionList* list : {&parameters_, &blocks_, &epilogue_}) {
    for (Instruction* instruction : *list) instruction->erase();
  }
  erase();
}

Instruction* Call::parameterFor(const Operand& argument) const {
  size_t index = 1;
  for (Instruction* parameter : callee()->parameters()) {
    if (index++ == argument.index()) return parameter;
  }
  malformed(instruction->describe() + " passes too many arguments");
}

Instruction* Call::argumentFor(const Instruction* parameter) const {
  size_t index = 1;
  while ((parameter = parameter->previous())) ++index;
  return instruction->value(index);
}

Instruction* selectorOf(const Instruction* terminator) {
  const bool decides = terminator->is(spv::OpBranchConditional) || terminator->is(spv::OpSwitch);
  return decides ? terminator->value(0) : nullptr;
}

Block* branchTarget(const Instruction* terminator, uint64_t selector) {
  if (terminator->is(spv::OpBranchConditional)) {
    return terminator->value(selector ? 1 : 2)->asBlock();
  }
  const Word width = terminator->value(0)->type()->literal(0);
  const uint64_t mask = width < 64 ? (uint64_t{1} << width) - 1 : ~uint64_t{0};
  const size_t words = width > 32 ? 2 : 1;
  for (size_t i = 2; i < terminator->size(); i += words + 1) {
    const uint64_t high = words == 2 ? terminator->literal(i + 1) : 0;
    if (((high << 32 | terminator->literal(i)) & mask) == selector) {
      return terminator->value(i + words)->asBlock();
    }
  }
  return terminator->value(1)->asBlock();
}

// By use lists, since a walk through a large module's instructions misses the cache at each one.
std::vector<Function*> callTree(Function* root) {
  std::unordered_map<const Function*, std::vector<Function*>> callees;
  for (Function* function : root->list()->as<Function>()) {
    // Not only OpFunctionCall: some newer operations take a function too.
    for (const Instruction* user : function->users()) {
      if (user->block()) callees[user->function()].push_back(function);
    }
  }
  std::vector<Function*> tree{root};
  std::unordered_set<const Function*> seen{root};
  for (size_t i = 0; i < tree.size(); ++i) {
    for (Function* callee : callees[tree[i]]) {
      if (seen.insert(callee).second) tree.push_back(callee);
    }
  }
  return tree;
}

}  // namespace underpass::ir
