#include "passes/inspect_module.h"

#include <unordered_set>

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"
#include "passes/distances/usage.h"
#include "passes/interface/detach.h"
#include "passes/interface/route_elements.h"
#include "passes/optimize/dead_code.h"

namespace underpass::passes {
namespace {

using namespace ir;

// The variables and block types that declare an emulated built-in.
std::unordered_set<const Instruction*> declarers(Module& module, const Target& target) {
  std::unordered_set<const Instruction*> targets;
  for (Instruction* annotation : module.section(Section::Decorations)) {
    if (!Decoration::matches(annotation)) continue;
    const Decoration found{annotation};
    if (found.kind() == spv::DecorationBuiltIn &&
        emulatedKind({.builtIn = found.parameter()}, target)) {
      targets.insert(annotation->value(0));
    }
  }
  return targets;
}

std::vector<InterfaceItem> accessedDistances(Module& module, const Target& target) {
  const std::unordered_set<const Instruction*> targets = declarers(module, target);
  std::vector<InterfaceItem> accessed;
  if (targets.empty()) return accessed;
  for (Instruction* global : module.globals()) {
    if (!isInterfaceVariable(global)) continue;
    const Instruction* type = pointeeType(global);
    const bool perVertex = type->is(spv::OpTypeArray) && isComposite(elementType(type));
    if (!targets.contains(global) && !targets.contains(perVertex ? elementType(type) : type)) {
      continue;
    }
    for (InterfaceItem& item : itemsOf(module, global, perVertex)) {
      if (emulatedKind(item, target) && (item.read || item.written)) {
        accessed.push_back(std::move(item));
      }
    }
  }
  return accessed;
}

void cutLoose(Module& module, const std::vector<InterfaceItem>& items) {
  const std::vector<Instruction*> shadows = detach(module, items);
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].isOutput) routeElements(module, shadows[i], items[i].perVertex, {});
  }
  for (const EntryPoint& entry : entryPoints(module)) entry.completeInterfaceList();
  removeUnusedGlobals(module);
}

}  // namespace

Result<ModuleFacts> inspectModule(std::span<const Word> code, const Target& target) {
  return attempt([&] {
    const std::unique_ptr<Module> module = spirv::readOrFail(code);
    const std::vector<InterfaceItem> accessed = accessedDistances(*module, target);
    bool declaresCapability = dropEmulatedCapabilities(*module, target);
    ModuleFacts facts{.needsLowering = declaresCapability || !accessed.empty()};
    if (declaresCapability) {
      if (!accessed.empty()) cutLoose(*module, accessed);
      facts.standIn = spirv::write(*module);
    }
    return facts;
  });
}

}  // namespace underpass::passes
