#include "passes/optimize/specialize.h"

#include <algorithm>
#include <unordered_map>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/fold.h"

namespace underpass::passes {

using namespace ir;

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
  std::vector<Instruction*> constants;
  for (Instruction* global : module.globals()) {
    if (isSpecConstant(global) && global->firstRawOperand() == global->size()) {
      constants.push_back(global);
    }
  }

  bool changed = false;
  for (Instruction* constant : constants) {
    const Args args = constant->args();
    auto isKnown = [](const Arg& arg) { return !arg.value || isFixedConstant(arg.value); };
    if (!std::ranges::all_of(args, isKnown)) continue;
    const Instruction* value = foldSpecConstant(module, constant, args);
    if (!value) continue;
    // It keeps its id, since types may be built on it. New elements lie at the end.
    const bool hasNewElements =
        constant->is(spv::OpSpecConstantOp) && value->is(spv::OpConstantComposite);
    module.rewrite(constant, value->op(), value->args());
    if (hasNewElements) module.moveToEnd(constant);
    removeDecoration(constant, spv::DecorationSpecId);
    changed = true;
  }
  return changed;
}

}  // namespace underpass::passes
