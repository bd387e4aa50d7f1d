#include "passes/pipeline/inspect_module.h"

#include <algorithm>

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"
#include "passes/distances/test_distances.h"
#include "passes/edit/detach.h"
#include "passes/edit/find_built_ins.h"
#include "passes/edit/route_elements.h"
#include "passes/optimize/dead_code.h"
#include "passes/pipeline/passes.h"
#include "passes/prepass/capabilities.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Makes it the stand-in, and returns whether it needs one.
bool hideEmulated(Module& module, const Target& target) {
  bool dropped = false;
  for (const Pass& pass : allPasses()) {
    dropped |= pass.dropCapabilities && pass.dropCapabilities(module, target);
  }
  if (!dropped) return false;
  const std::vector<InterfaceItem> items = findBuiltIns(module, [&](const InterfaceItem& item) {
    return std::ranges::any_of(allPasses(), [&](const Pass& pass) {
      return pass.replacesBuiltIn && pass.replacesBuiltIn(item, target);
    });
  });
  if (items.empty()) return true;
  const std::vector<Instruction*> shadows = detach(module, items);
  for (size_t i = 0; i < items.size(); ++i) {
    // InterpolateAt* takes only a real input, so an array's elements must read as zero outright.
    if (items[i].isOutput || !items[i].type->is(spv::OpTypeArray)) continue;
    routeElements(module, shadows[i], items[i].perVertex, {});
  }
  for (const EntryPoint& entry : entryPoints(module)) entry.completeInterfaceList();
  removeUnusedGlobals(module);
  return true;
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
    ModuleFacts facts{.mayCapture = module->hasCapability(spv::CapabilityTransformFeedback)};
    facts.mayWriteLayer = !findBuiltIns(*module, [](const InterfaceItem& item) {
                             return item.builtIn == spv::BuiltInLayer;
                           }).empty();
    facts.needsLowering = std::ranges::any_of(allPasses(), [&](const Pass& pass) {
      return pass.isNeededBy && pass.isNeededBy(*module, {}, target);
    });
    for (const EntryPoint& entry : entryPoints(*module)) {
      if (std::ranges::count(facts.stages, entry.stage()) == 0)
        facts.stages.push_back(entry.stage());
    }
    if (!prepass::declaredFeatures(*module, target).empty()) {
      facts.standIn = emptyModule();
    } else if (hideEmulated(*module, target)) {
      facts.standIn = spirv::write(*module);
    }
    return facts;
  });
}

}  // namespace underpass::passes
