#include "passes/optimize/specialize.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/fold.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Folding adds constants at the end of the module. This moves them in front of their user.
void hoistElements(Instruction* user, std::unordered_set<const Instruction*>& earlier) {
  // Each constant on the way down, with how many of its operands are done.
  std::vector<std::pair<Instruction*, size_t>> open{{user, 0}};
  while (!open.empty()) {
    auto& [constant, done] = open.back();
    if (done == constant->size()) {
      open.pop_back();
      continue;
    }
    Instruction* element = constant->operand(done++).value();
    if (!element || !isConstant(element) || !earlier.insert(element).second) continue;
    element->unlink();
    constant->list()->insert(constant, element);
    open.emplace_back(element, 0);
  }
}

}  // namespace

bool specialize(Module& module, std::span<const SpecValue> values) {
  if (values.empty()) return false;
  std::unordered_map<Word, uint64_t> byId;
  for (const SpecValue& value : values) byId[value.id] = value.bits;

  bool changed = false;
  for (Instruction* global : module.globals()) {
    const bool isBool = global->is(spv::OpSpecConstantTrue) || global->is(spv::OpSpecConstantFalse);
    if (!isBool && !global->is(spv::OpSpecConstant)) continue;
    const std::optional<Word> id = decoration(global, spv::DecorationSpecId);
    const auto found = id ? byId.find(*id) : byId.end();
    if (found == byId.end()) continue;
    const uint64_t bits = found->second;
    if (isBool) {
      module.rewrite(global, bits ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, {});
    } else {
      const Instruction* encoded = scalarConstant(module, global->type(), bits);
      module.rewrite(global, spv::OpSpecConstant, encoded->args());
    }
    changed = true;
  }
  return changed;
}

bool freezeSpecConstants(Module& module) {
  std::vector<Instruction*> globals;
  for (Instruction* global : module.globals()) globals.push_back(global);

  bool changed = false;
  std::unordered_set<const Instruction*> earlier;
  for (Instruction* constant : globals) {
    earlier.insert(constant);
    if (!isSpecConstant(constant) || constant->firstRawOperand() != constant->size()) continue;
    const Args args = constant->args();
    auto isKnown = [](const Arg& arg) { return !arg.value || isFixedConstant(arg.value); };
    if (!std::ranges::all_of(args, isKnown)) continue;
    const Instruction* value = foldSpecConstant(module, constant, args);
    if (!value) continue;
    // It keeps its id and its place, since types may be built on it.
    module.rewrite(constant, value->op(), value->args());
    hoistElements(constant, earlier);
    removeDecoration(constant, spv::DecorationSpecId);
    changed = true;
  }
  return changed;
}

}  // namespace underpass::passes
