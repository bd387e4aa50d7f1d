#include "passes/prepass/saved_outputs.h"

#include <algorithm>

#include "ir/grammar.h"
#include "ir/types.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

NumberKind kindOf(Instruction* type) {
  if (wordsPerScalar(type) == 2) return NumberKind::Unsigned;
  const Instruction* scalar = scalarType(type);
  if (scalar->is(spv::OpTypeFloat)) return NumberKind::Float;
  return scalar->literal(1) ? NumberKind::Signed : NumberKind::Unsigned;
}

std::string nameOf(const InterfaceItem& item, const Leaf& leaf, size_t index) {
  if (item.builtIn) {
    const std::string name = spirv::enumerantName("BuiltIn", *item.builtIn);
    return item.type->is(spv::OpTypeArray) ? name + "[" + std::to_string(index) + "]" : name;
  }
  std::string name = "location " + std::to_string(leaf.key - kFirstLocationKey);
  if (leaf.component > 0) name += " component " + std::to_string(leaf.component);
  return item.name.empty() ? name : name + " (" + item.name + ")";
}

}  // namespace

std::vector<SavedOutput> savedOutputsOf(const EntryPoint& last, const Layout& layout) {
  std::vector<SavedOutput> outputs;
  const Interface interface(last);
  for (const InterfaceItem& item : interface.items()) {
    if (!item.isOutput || !item.written) continue;
    if (!layout.holds(placeOf(last.module(), item).value())) continue;
    size_t index = 0;
    for (const Leaf& leaf : leavesOf(last.module(), item)) {
      outputs.push_back({nameOf(item, leaf, index++), kindOf(leaf.type),
                         layout.wordOf({leaf.key, leaf.component}), leaf.words()});
    }
  }
  std::ranges::sort(outputs, {}, &SavedOutput::firstWord);
  return outputs;
}

}  // namespace underpass::passes::prepass
