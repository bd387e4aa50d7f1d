#include "passes/distances/plainly_signed.h"

#include <algorithm>
#include <unordered_map>

#include "ir/access.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Bounds on the recursion and the work; running out means "not plain".
constexpr int kMaxDepth = 24;
constexpr size_t kMaxSteps = 1 << 12;

bool comesFromOutside(Instruction* pointer) {
  const spv::StorageClass storage = storageClass(pointer);
  return storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate &&
         storage != spv::StorageClassOutput;
}

// Could the two turn out to be one value, whose square is never negative?
bool mayBeSame(Instruction* a, Instruction* b) {
  if (a == b) return true;
  const auto isLoad = [](Instruction* value) {
    return value->is(spv::OpLoad) && isPointer(value->value(0));
  };
  const auto isPromotable = [&](Instruction* value) {
    if (!isLoad(value) || storageClass(value->value(0)) != spv::StorageClassFunction) return false;
    return originOf(value->value(0)).root->is(spv::OpVariable);
  };
  if (isPromotable(a) || isPromotable(b)) return true;
  return isLoad(a) && isLoad(b) && comesFromOutside(a->value(0)) &&
         originOf(a->value(0)).root == originOf(b->value(0)).root;
}

class Glance {
 public:
  explicit Glance(const EntryPoint& entry) : main_(entry.function()) {}

  bool storesSigned(Instruction* variable, const std::vector<Word>& path) {
    const auto leadsTo = [](const Instruction* index, Word step) {
      return indexValue(index) == step;
    };
    for (const Access& access : accessesOf(variable)) {
      if (access.isStore() && access.path.size() <= path.size() &&
          std::equal(access.path.begin(), access.path.end(), path.begin(), leadsTo) &&
          runs(access.user(), 0) && isSigned(access.user()->value(1), 0)) {
        return true;
      }
    }
    return false;
  }

 private:
  bool mayGoOn(int depth) { return depth < kMaxDepth && ++steps_ < kMaxSteps; }

  bool returnsEarly(const Function* function) {
    const auto [known, isNew] = returnsEarly_.try_emplace(function);
    if (!isNew) return known->second;
    int returns = 0;
    for (const Block* block : function->blocks()) {
      const Instruction* exit = block->terminator();
      returns += exit->is(spv::OpReturn) || exit->is(spv::OpReturnValue);
    }
    return known->second = returns > 1;
  }

  // Whatever the branches decide, and so whichever of them folding removes.
  bool runs(const Instruction* instruction, int depth) {
    Function* function = instruction->function();
    if (!function || !mayGoOn(depth)) return false;
    for (const Block* block = function->entryBlock(); block != instruction->block();) {
      const Instruction* exit = block->merge() ? block->merge() : block->terminator();
      const bool goesOn = block->merge() ? !returnsEarly(function) : exit->is(spv::OpBranch);
      if (!mayGoOn(depth) || !goesOn) return false;
      block = exit->value(0)->asBlock();
    }
    if (function == main_) return true;
    return std::ranges::any_of(function->callers(),
                               [&](const Instruction* call) { return runs(call, depth + 1); });
  }

  // The value of a variable's only write, if that fills it and always runs.
  Instruction* onlyValueOf(Instruction* variable, int depth) {
    if (!variable->is(spv::OpVariable)) return nullptr;
    const Instruction* store = nullptr;
    for (const Access& access : accessesOf(variable)) {
      if (!mayGoOn(depth)) return nullptr;
      // What goes to a call stays in memory, where every write counts.
      if (!access.mayWrite() || access.user()->is(spv::OpFunctionCall)) continue;
      if (store || !access.isStore() || !access.path.empty()) return nullptr;
      store = access.user();
    }
    return store && runs(store, depth) ? store->value(1) : nullptr;
  }

  // Looks through local variables, as promoting them would.
  Instruction* source(Instruction* value, int depth) {
    while (value->is(spv::OpLoad) && isPointer(value->value(0)) &&
           storageClass(value->value(0)) == spv::StorageClassFunction) {
      Instruction* stored = onlyValueOf(value->value(0), depth);
      if (!stored) break;
      value = stored;
    }
    return value;
  }

  bool holdsSigned(Instruction* pointer, int depth) {
    if (!isPointer(pointer) || !mayGoOn(depth)) return false;
    if (comesFromOutside(pointer)) return true;
    Instruction* root = originOf(pointer).root;
    if (root->is(spv::OpFunctionParameter) && root->function()) {
      return std::ranges::any_of(root->function()->callers(), [&](Instruction* call) {
        return runs(call, depth) && holdsSigned(Call{call}.argumentFor(root), depth + 1);
      });
    }
    Instruction* value = onlyValueOf(root, depth);
    return value && isSigned(value, depth + 1);
  }

  // Of every component.
  bool isSigned(Instruction* value, int depth) {
    if (!mayGoOn(depth)) return false;
    const auto operand = [&](size_t index) { return isSigned(value->value(index), depth + 1); };
    switch (value->op()) {
      case spv::OpLoad: return holdsSigned(value->value(0), depth + 1);
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpCompositeExtract:
      case spv::OpConvertSToF:
      case spv::OpFNegate: return operand(0);
      case spv::OpFMul:
      case spv::OpDot:
        return !mayBeSame(source(value->value(0), depth), source(value->value(1), depth)) &&
               (operand(0) || operand(1));
      case spv::OpFAdd:
      case spv::OpFSub:
      case spv::OpFDiv:
      case spv::OpVectorTimesScalar:
      case spv::OpVectorTimesMatrix:
      case spv::OpMatrixTimesVector: return operand(0) || operand(1);
      case spv::OpVectorShuffle: return operand(0) && operand(1);
      case spv::OpCompositeConstruct:
        for (size_t i = 0; i < value->size(); ++i) {
          if (!operand(i)) return false;
        }
        return true;
      case spv::OpFunctionCall: {
        const Function* callee = Call{value}.callee();
        if (callee->blocks().empty()) return false;
        const Instruction* exit = callee->entryBlock()->terminator();
        return exit->is(spv::OpReturnValue) && isSigned(exit->value(0), depth + 1);
      }
      default: return false;
    }
  }

  const Function* main_;
  size_t steps_ = 0;
  std::unordered_map<const Function*, bool> returnsEarly_;
};

}  // namespace

bool isPlainlySigned(const EntryPoint& entry, Instruction* variable,
                     const std::vector<Word>& path) {
  return Glance(entry).storesSigned(variable, path);
}

}  // namespace underpass::passes
