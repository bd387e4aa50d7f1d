#include "ir/verify.h"

#include <unordered_map>
#include <unordered_set>

#include "ir/constants.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace underpass::ir {
namespace {

void expect(bool condition, const Instruction* instruction, const char* problem) {
  if (!condition) malformed(instruction->describe() + " " + problem);
}

void checkLinks(const Instruction* instruction) {
  expect(!instruction->hasType() || instruction->type()->list(), instruction, "has an erased type");
  for (const Operand& operand : instruction->operands()) {
    expect(!operand.value() || operand.value()->list(), instruction, "uses an erased value");
  }
  for (const Operand* use : instruction->uses()) {
    expect(use->value() == instruction, instruction, "has a broken use list");
    const Instruction* user = use->user();
    expect(user->list() || user->is(spv::OpLine), instruction, "is used from outside the module");
  }
}

void checkGlobalOrder(const Module& module) {
  std::unordered_set<const Instruction*> seen;
  for (const Instruction* global : module.section(Section::Globals)) {
    if (global->is(spv::OpTypeForwardPointer)) seen.insert(global->value(0));
    expect(!global->hasType() || seen.contains(global->type()), global, "precedes its type");
    const bool mayLookAhead = isDebugInfo(global) && !global->is(spv::OpExtInst);
    for (const Operand& operand : global->operands()) {
      const Instruction* value = operand.value();
      if (!value || operand.isRaw() || mayLookAhead || !module.isGlobal(value)) continue;
      expect(seen.contains(value), global, "precedes one of its operands");
    }
    seen.insert(global);
  }
}

void checkAccessChain(const Instruction* chain) {
  if (!isPointer(chain->value(0))) return;
  const Instruction* type = pointeeType(chain->value(0));
  for (size_t i = 1; i < chain->size(); ++i) {
    if (!isComposite(type) && !type->is(spv::OpTypeRuntimeArray) && type->op() > spv::OpTypePipe) {
      return;  // A type from an extension.
    }
    type = elementType(type, indexValue(chain->value(i)).value_or(0));
  }
  expect(type == pointeeType(chain), chain, "points to the wrong type");
  expect(storageClass(chain) == storageClass(chain->value(0)), chain, "changes storage class");
}

void checkCall(Instruction* call) {
  const Function* callee = Call{call}.callee();
  size_t index = 1;
  for (const Instruction* parameter : callee->parameters()) {
    expect(call->value(index++)->type() == parameter->type(), call, "passes the wrong type");
  }
  expect(index == call->size(), call, "passes too many arguments");
  expect(call->type() == callee->type(), call, "has the wrong result type");
}

void checkTypes(Instruction* instruction) {
  auto expectPointee = [&](const Instruction* type) {
    const Instruction* pointer = instruction->value(0);
    if (pointer->type()->op() > spv::OpTypePipe) return;  // An untyped pointer.
    expect(pointeeType(pointer) == type, instruction, "does not match its pointer's type");
  };
  switch (instruction->op()) {
    case spv::OpLoad: return expectPointee(instruction->type());
    case spv::OpStore: return expectPointee(instruction->value(1)->type());
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: return checkAccessChain(instruction);
    case spv::OpFunctionCall: return checkCall(instruction);
    case spv::OpReturnValue:
      return expect(instruction->value(0)->type() == instruction->function()->type(), instruction,
                    "returns the wrong type");
    case spv::OpBranchConditional:
      return expect(instruction->value(0)->type()->is(spv::OpTypeBool), instruction,
                    "has a condition that is not a boolean");
    default: return;
  }
}

class FunctionVerifier {
 public:
  explicit FunctionVerifier(const Function* function)
      : function_(function), dominators_(function) {}

  void run() {
    for (const Block* block : function_->blocks()) {
      checkLinks(block);
      checkShape(block);
      for (Instruction* instruction : block->body()) {
        checkLinks(instruction);
        if (instruction->is(spv::OpPhi)) {
          checkPhi(instruction);
        } else {
          for (const Operand& operand : instruction->operands()) checkAvailable(operand, block);
        }
        checkTypes(instruction);
        seen_.insert(instruction);
      }
    }
  }

 private:
  void checkShape(const Block* block) const {
    const Instruction* last = block->terminator();
    expect(isTerminator(last) || last->isUnknown(), block, "has no terminator");
    bool started = false;
    for (const Instruction* instruction : block->body()) {
      if (instruction->is(spv::OpPhi)) {
        expect(!started, instruction, "is not at the start of its block");
      } else if (isVariable(instruction)) {
        expect(!started && block == function_->entryBlock(), instruction, "is not at the start");
      } else {
        started |= !isDebugInfo(instruction) && !instruction->isUnknown();
      }
      expect(instruction == last || !isTerminator(instruction), instruction, "is in mid-block");
      if (instruction->is(spv::OpSelectionMerge) || instruction->is(spv::OpLoopMerge)) {
        expect(instruction == block->merge(), instruction, "does not precede the terminator");
      }
    }
  }

  void checkPhi(const Instruction* phi) const {
    const std::vector<Block*>& predecessors = dominators_.predecessors(phi->block());
    std::unordered_set<const Block*> missing(predecessors.begin(), predecessors.end());
    for (size_t i = 0; i < phi->size(); i += 2) {
      const Block* from = phi->value(i + 1)->asBlock();
      expect(missing.erase(from) == 1, phi, "names a block that is no predecessor, or twice");
      expect(phi->value(i)->type() == phi->type(), phi, "mixes types");
      checkAvailable(phi->operand(i), from);
    }
    expect(missing.empty(), phi, "misses a predecessor");
  }

  void checkAvailable(const Operand& operand, const Block* at) const {
    const Instruction* value = operand.value();
    const Instruction* user = operand.user();
    if (!value || operand.isRaw() || !value->function()) return;
    expect(value->function() == function_, user, "uses a value of another function");
    if (!value->block() || !dominators_.isReachable(at) || isDebugInfo(user)) return;
    const bool available = value->block() == at ? user->is(spv::OpPhi) || seen_.contains(value)
                                                : dominators_.isReachable(value->block()) &&
                                                      dominators_.dominates(value->block(), at);
    expect(available, user, "uses a value whose definition does not dominate it");
  }

  const Function* function_;
  Dominators dominators_;
  std::unordered_set<const Instruction*> seen_;
};

}  // namespace

std::optional<Error> verify(const Module& module) {
  const auto result = attempt([&] {
    for (size_t i = 0; i < kSectionCount; ++i) {
      for (const Instruction* item : module.section(static_cast<Section>(i))) checkLinks(item);
    }
    checkGlobalOrder(module);
    for (const Function* function : module.functions()) {
      if (!function->blocks().empty()) FunctionVerifier(function).run();
    }
    return true;
  });
  return result ? std::nullopt : std::optional(result.error());
}

}  // namespace underpass::ir
