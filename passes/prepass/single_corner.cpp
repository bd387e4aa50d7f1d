#include "passes/prepass/single_corner.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/interface.h"
#include "ir/types.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

using Path = std::vector<const Instruction*>;  // A variable, and indices into it.
using Values = std::unordered_set<const Instruction*>;

bool isChain(const Instruction* it) {
  return it->is(spv::OpAccessChain) || it->is(spv::OpInBoundsAccessChain);
}

Path pathOf(const Instruction* pointer) {
  Path backwards;
  for (; isChain(pointer); pointer = pointer->value(0)) {
    for (size_t i = pointer->size(); i-- > 1;) backwards.push_back(pointer->value(i));
  }
  backwards.push_back(pointer);
  return {backwards.rbegin(), backwards.rend()};
}

// An optimizer loads an input once for several emits. It cannot change, so each use gets its own
// load.
void loadAtEachUse(const EntryPoint& entry, const Values& inputs) {
  for (Instruction* load : entry.instructions()) {
    if (!load->is(spv::OpLoad) || !inputs.contains(pathOf(load->value(0))[0])) continue;
    std::vector<Operand*> uses;
    for (Operand* use : load->uses()) {
      if (!use->user()->is(spv::OpPhi) && use->user()->block()) uses.push_back(use);
    }
    for (Operand* use : uses)
      use->set(Builder::before(entry.module(), use->user()).load(load->value(0)));
    if (!uses.empty() && load->uses().empty()) load->erase();
  }
}

// A run of instructions in one block, with no emit or call before its last.
class Run {
 public:
  Run(std::span<Instruction* const> all, const Values& inputs) : own_(all.begin(), all.end()) {
    for (const Instruction* it : all) {
      if (it->is(spv::OpStore)) changed_.insert(pathOf(it->value(0))[0]);
    }
    isSimple_ =
        std::ranges::all_of(all, [&](const Instruction* it) { return follow(it, inputs); }) &&
        (fromCorner_.empty() || isEmit(all.back()));
  }

  // Whether it reads at most one corner, and only for the outputs of its own emit.
  bool isSimple() const { return isSimple_; }
  const std::set<Path>& outputs() const { return outputs_; }

 private:
  bool follow(const Instruction* it, const Values& inputs) {
    auto uses = [&](const Values& values) {
      return std::ranges::any_of(it->operands(), [&](const Operand& one) {
        return one.value() &&
               values.contains(isPointer(one.value()) ? pathOf(one.value())[0] : one.value());
      });
    };
    if (uses(inputs) && !isChain(it)) {
      if (!it->is(spv::OpLoad) || !isOfTheCorner(pathOf(it->value(0)))) return false;
    } else if (!uses(fromCorner_)) {
      return true;
    } else if (it->is(spv::OpStore)) {
      const Path& target = *outputs_.insert(pathOf(it->value(0))).first;
      return storageClass(it->value(0)) == spv::StorageClassOutput &&
             std::all_of(target.begin() + 1, target.end(), isConstant);
    }
    fromCorner_.insert(it);
    for (const Instruction* user : it->users()) {
      if (!own_.contains(user) || user->is(spv::OpPhi)) return false;
    }
    return it->hasType() && !isPointer(it) && isPure(it);
  }

  bool isOfTheCorner(const Path& path) {
    if (path.size() < 2) return false;
    // Code that is not optimized loads its counter anew for each use.
    const Instruction* index = path[1];
    if (index->is(spv::OpLoad) && own_.contains(index) && isVariable(index->value(0)) &&
        !changed_.contains(index->value(0))) {
      index = index->value(0);
    }
    return corner_ ? corner_ == index : (corner_ = index) != nullptr;
  }

  const Values own_;
  Values changed_;
  Values fromCorner_;
  const Instruction* corner_ = nullptr;
  std::set<Path> outputs_;
  bool isSimple_;
};

}  // namespace

bool emitsFromSingleCorners(const EntryPoint& entry) {
  Values inputs;
  const Interface interface(entry);
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput && item.read) return false;
    if (item.perVertex) inputs.insert(item.variable);
  }
  loadAtEachUse(entry, inputs);
  const std::vector<Instruction*> all = entry.instructions();
  // Shaders count on an output that keeps its value, so every emit must write the same ones.
  std::optional<std::set<Path>> outputs;
  for (auto first = all.begin(), it = first; it != all.end(); ++it) {
    const Instruction* last = *it;
    const bool writesUnseen = last->is(spv::OpFunctionCall) || last->is(spv::OpCopyMemory) ||
                              (last->is(spv::OpExtInst) && !isPure(last));
    if (!isEmit(last) && !isTerminator(last) && !writesUnseen) continue;
    const Run run({std::exchange(first, it + 1), it + 1}, inputs);
    if (!run.isSimple()) return false;
    if (!isEmit(last)) continue;
    if (!outputs) outputs = run.outputs();
    if (outputs != run.outputs()) return false;
  }
  return true;
}

}  // namespace underpass::passes::prepass
