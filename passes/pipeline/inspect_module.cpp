#include "passes/pipeline/inspect_module.h"

#include <algorithm>
#include <unordered_set>

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"
#include "passes/distances/test_distances.h"
#include "passes/distances/usage.h"
#include "passes/draw/draw_parameters.h"
#include "passes/edit/detach.h"
#include "passes/edit/route_elements.h"
#include "passes/optimize/dead_code.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/invariance.h"

namespace underpass::passes {
namespace {

using namespace ir;

bool isEmulated(const InterfaceItem& item, const Target& target) {
  return emulatedKind(item, target) ||
         (target.emulates(kDrawParametersFeature) && isDrawParameter(item));
}

// The variables and block types that declare an emulated built-in.
std::unordered_set<const Instruction*> declarers(Module& module, const Target& target) {
  std::unordered_set<const Instruction*> targets;
  for (Instruction* annotation : module.section(Section::Decorations)) {
    if (!Decoration::matches(annotation)) continue;
    const Decoration found{annotation};
    if (found.kind() == spv::DecorationBuiltIn &&
        isEmulated({.builtIn = found.parameter()}, target)) {
      targets.insert(annotation->value(0));
    }
  }
  return targets;
}

// Distances may be declared without their capability, and draw parameters may not.
std::vector<InterfaceItem> emulatedItems(Module& module, const Target& target) {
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
      if (isEmulated(item, target) && (item.read || item.written || isDrawParameter(item))) {
        accessed.push_back(std::move(item));
      }
    }
  }
  return accessed;
}

void cutLoose(Module& module, const std::vector<InterfaceItem>& items) {
  const std::vector<Instruction*> shadows = detach(module, items);
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].isOutput || isDrawParameter(items[i])) continue;
    routeElements(module, shadows[i], items[i].perVertex, {});
  }
  for (const EntryPoint& entry : entryPoints(module)) entry.completeInterfaceList();
  removeUnusedGlobals(module);
}

// No pipeline will use it, so it need not have the entry points.
std::vector<Word> emptyModule() {
  Module module;
  addEmptyFragmentShader(module, false);
  return spirv::write(module);
}

}  // namespace

Result<ModuleFacts> inspectModule(std::span<const Word> code, const Target& target) {
  return attempt([&] {
    const std::unique_ptr<Module> module = spirv::readOrFail(code);
    const std::vector<InterfaceItem> accessed = emulatedItems(*module, target);
    bool declaresCapability = dropEmulatedCapabilities(*module, target);
    if (target.emulates(kDrawParametersFeature))
      declaresCapability |= undeclareDrawParameters(*module);
    ModuleFacts facts{.needsLowering = declaresCapability || !accessed.empty(),
                      .mayCapture = module->hasCapability(spv::CapabilityTransformFeedback)};
    facts.needsLowering |= prepass::mustSpellOutInvariance(*module, target);
    for (const EntryPoint& entry : entryPoints(*module)) {
      if (std::ranges::count(facts.stages, entry.stage()) == 0)
        facts.stages.push_back(entry.stage());
    }
    if (prepass::declaresEmulatedStage(*module, target)) {
      facts.needsLowering = true;
      facts.standIn = emptyModule();
    } else if (declaresCapability) {
      if (!accessed.empty()) cutLoose(*module, accessed);
      facts.standIn = spirv::write(*module);
    }
    return facts;
  });
}

}  // namespace underpass::passes
