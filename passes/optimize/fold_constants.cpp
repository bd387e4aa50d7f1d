#include "passes/optimize/fold_constants.h"

#include <unordered_map>
#include <unordered_set>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "ir/types.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Sparse conditional constant propagation. A value that is absent from `values_` has not been
// reached yet; one that maps to null varies.
class Propagator {
 public:
  Propagator(Module& module, Function* function) : module_(module), function_(function) {}

  bool run() {
    reach(function_->entryBlock());
    while (!blocks_.empty() || !changed_.empty()) {
      if (!blocks_.empty()) {
        const Block* block = blocks_.back();
        blocks_.pop_back();
        for (Instruction* instruction : block->body()) visit(instruction);
      } else {
        const Instruction* value = changed_.back();
        changed_.pop_back();
        revisitUsers(value);
      }
    }
    const bool replaced = replaceConstants();
    return emptyDeadBlocks() || replaced;
  }

 private:
  static uint64_t edge(const Instruction* from, const Instruction* to) {
    return uint64_t{from->id()} << 32 | to->id();
  }

  void reach(Block* block) {
    if (reached_.insert(block).second) blocks_.push_back(block);
  }

  std::optional<Instruction*> lookUp(Instruction* value) const {
    if (!value->block()) return isFixedConstant(value) ? value : nullptr;
    const auto found = values_.find(value);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

  void meet(Instruction* value, Instruction* constant) {
    const auto [entry, isNew] = values_.emplace(value, constant);
    if (!isNew) {
      const Instruction* earlier = entry->second;
      const bool sameScalar = scalarBits(earlier) && scalarBits(earlier) == scalarBits(constant);
      if (!earlier || earlier == constant || sameScalar) return;
      entry->second = nullptr;
    }
    changed_.push_back(value);
  }

  // One incoming value at a time, so that a phi with many of them stays linear.
  void visitIncoming(Instruction* phi, size_t index) {
    if (!phi->block() || !edges_.contains(edge(phi->value(index + 1), phi->block()))) return;
    if (const auto incoming = lookUp(phi->value(index))) meet(phi, *incoming);
  }

  void revisitUsers(const Instruction* value) {
    for (const Operand* use : value->uses()) {
      Instruction* user = use->user();
      if (user->is(spv::OpPhi)) {
        visitIncoming(user, use->index() & ~size_t{1});
      } else if (!value->is(spv::OpLabel) && reached_.contains(user->block())) {
        visit(user);
      }
    }
  }

  void visit(Instruction* instruction) {
    if (instruction == instruction->block()->terminator()) return visitTerminator(instruction);
    if (instruction->id() == 0 || instruction->is(spv::OpPhi)) return;
    if (const auto known = lookUp(instruction); known && !*known) return;
    if (!instruction->hasType() || !isPure(instruction)) return meet(instruction, nullptr);

    Args args = instruction->args();
    for (size_t i = instruction->is(spv::OpExtInst) ? 1 : 0; i < args.size(); ++i) {
      if (!args[i].value) continue;
      const std::optional<Instruction*> known = lookUp(args[i].value);
      if (!known) return;
      if (!*known) return meet(instruction, nullptr);
      args[i].value = *known;
    }
    meet(instruction, fold(module_, instruction->op(), instruction->type(), args));
  }

  void visitTerminator(Instruction* terminator) {
    Block* block = terminator->block();
    std::vector<Block*> targets = block->successors();
    if (Instruction* selector = selectorOf(terminator)) {
      const std::optional<Instruction*> known = lookUp(selector);
      if (!known) return;
      if (const auto bits = scalarBits(*known)) targets = {branchTarget(terminator, *bits)};
    }
    for (Block* target : targets) {
      edges_.insert(edge(block, target));
      reach(target);
    }
    revisitUsers(block);
  }

  bool replaceConstants() {
    bool changed = false;
    for (Instruction* instruction : function_->instructions()) {
      Instruction* constant = lookUp(instruction).value_or(nullptr);
      if (!constant || instruction->isPinned()) continue;
      instruction->replaceUsesWith(constant);
      instruction->erase();
      changed = true;
    }
    return changed;
  }

  bool emptyDeadBlocks() {
    std::vector<Instruction*> dead;
    std::vector<Operand*> deadIncoming;
    for (const Block* block : function_->blocks()) {
      for (Instruction* instruction : block->body()) {
        if (instruction->is(spv::OpPhi)) {
          if (isPointer(instruction)) return false;  // No pointer may be undefined.
          for (size_t i = 0; i < instruction->size(); i += 2) {
            if (!edges_.contains(edge(instruction->value(i + 1), block)) &&
                !instruction->value(i)->is(spv::OpUndef)) {
              deadIncoming.push_back(&instruction->operand(i));
            }
          }
        } else if (!reached_.contains(block) && instruction != block->terminator() &&
                   instruction != block->merge()) {
          if (instruction->isUnknown() || instruction->isPinned()) return false;
          dead.push_back(instruction);
        }
      }
    }
    for (Operand* incoming : deadIncoming) {
      incoming->set(undefined(module_, incoming->user()->type()));
    }
    for (Instruction* instruction : dead) instruction->erase();
    for (Instruction* instruction : dead) {
      if (instruction->uses().empty()) continue;
      instruction->replaceUsesWith(undefined(module_, instruction->type()));
    }
    return !dead.empty() || !deadIncoming.empty();
  }

  Module& module_;
  Function* function_;
  std::unordered_map<const Instruction*, Instruction*> values_;
  std::unordered_set<const Block*> reached_;
  std::unordered_set<uint64_t> edges_;
  std::vector<Block*> blocks_;
  std::vector<Instruction*> changed_;
};

}  // namespace

bool foldConstants(Module& module) {
  bool changed = false;
  for (Function* function : module.functions()) {
    if (!function->blocks().empty()) changed |= Propagator(module, function).run();
  }
  return changed;
}

}  // namespace underpass::passes
