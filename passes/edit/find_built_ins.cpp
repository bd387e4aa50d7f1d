#include "passes/edit/find_built_ins.h"

#include <unordered_set>

#include "ir/types.h"

namespace underpass::passes {

using namespace ir;

std::vector<InterfaceItem> findBuiltIns(Module& module,
                                        const std::function<bool(const InterfaceItem&)>& isWanted) {
  std::unordered_set<const Instruction*> declarers;  // Variables and block types.
  for (Instruction* annotation : module.section(Section::Decorations)) {
    if (!Decoration::matches(annotation)) continue;
    const Decoration found{annotation};
    if (found.kind() == spv::DecorationBuiltIn &&
        isWanted({.builtIn = found.parameter(), .read = true})) {
      declarers.insert(annotation->value(0));
    }
  }
  std::vector<InterfaceItem> items;
  if (declarers.empty()) return items;
  for (Instruction* global : module.globals()) {
    if (!isInterfaceVariable(global)) continue;
    const Instruction* type = pointeeType(global);
    const bool perVertex = type->is(spv::OpTypeArray) && isComposite(elementType(type));
    if (!declarers.contains(global) && !declarers.contains(perVertex ? elementType(type) : type)) {
      continue;
    }
    for (InterfaceItem& item : itemsOf(module, global, perVertex)) {
      if (isWanted(item)) items.push_back(std::move(item));
    }
  }
  return items;
}

}  // namespace underpass::passes
