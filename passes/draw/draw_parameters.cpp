#include "passes/draw/draw_parameters.h"

#include <algorithm>

#include "ir/error.h"
#include "passes/edit/detach.h"
#include "passes/edit/find_built_ins.h"
#include "passes/edit/replace_input.h"

namespace underpass::passes {
namespace {

using namespace ir;

constexpr std::string_view kExtension = "SPV_KHR_shader_draw_parameters";

struct Source {
  spv::BuiltIn builtIn;
  Parameter parameter;
};

constexpr Source kSources[] = {{spv::BuiltInBaseVertex, Parameter::BaseVertex},
                               {spv::BuiltInBaseInstance, Parameter::BaseInstance},
                               {spv::BuiltInDrawIndex, Parameter::DrawIndex}};

bool isDrawParameter(const InterfaceItem& item) {
  return std::ranges::any_of(kSources,
                             [&](const Source& source) { return item.builtIn == source.builtIn; });
}

bool isNeededBy(Module& module, const Parameters&, const Target& target) {
  if (!target.emulates(kDrawParametersFeature)) {
    auto readsIndex = [](auto& item) { return item.builtIn == spv::BuiltInDrawIndex && item.read; };
    return target.emulates(kMultiDrawIndirectFeature) && !findBuiltIns(module, readsIndex).empty();
  }
  for (const Instruction* extension : module.section(Section::Extensions)) {
    if (extension->is(spv::OpExtension) && extension->string(0) == kExtension) return true;
  }
  return module.hasCapability(spv::CapabilityDrawParameters) ||
         !findBuiltIns(module, isDrawParameter).empty();
}

bool lowerDrawParameters(const EntryPoint& entry, Parameters& parameters, const Target& target) {
  const bool lowersAll = target.emulates(kDrawParametersFeature);
  bool changed = false;
  for (const Source& source : kSources) {
    if (!lowersAll && source.builtIn != spv::BuiltInDrawIndex) continue;
    changed |= replaceAtEntry(entry, source.builtIn, [&](Builder& b) {
      if (entry.stage() != spv::ExecutionModelVertex) {
        unsupported("draw parameters are emulated only in vertex shaders");
      }
      return parameters.load(b, source.parameter);
    });
  }
  if (!lowersAll) return changed;
  // Even an unused declaration needs the capability.
  std::vector<InterfaceItem> unused = Interface(entry).items();
  std::erase_if(unused, std::not_fn(isDrawParameter));
  detach(entry.module(), unused);
  return undeclareDrawParameters(entry.module()) || changed || !unused.empty();
}

}  // namespace

void declareDrawParameters(Module& module) {
  module.addCapability(spv::CapabilityDrawParameters);
  if (module.header().version < spirvVersion(1, 3)) module.addExtension(kExtension);
}

bool undeclareDrawParameters(Module& module) {
  bool changed = module.removeCapability(spv::CapabilityDrawParameters);
  if (changed) module.addCapability(spv::CapabilityShader);  // That one implies it.
  for (Instruction* extension : module.section(Section::Extensions)) {
    if (!extension->is(spv::OpExtension) || extension->string(0) != kExtension) continue;
    extension->erase();
    changed = true;
  }
  return changed;
}

Pass drawParametersPass() {
  return {.name = kDrawParametersPass,
          .isNeededBy = isNeededBy,
          .runOnStage =
              [](Stage& stage, const Target& target, const Colour&) {
                if (lowerDrawParameters(stage.entry, stage.parameters, target))
                  stage.note(kDrawParametersPass);
              },
          .dropCapabilities =
              [](Module& module, const Target& target) {
                return target.emulates(kDrawParametersFeature) && undeclareDrawParameters(module);
              },
          .replacesBuiltIn =
              [](const InterfaceItem& item, const Target& target) {
                return isDrawParameter(item) && target.emulates(kDrawParametersFeature);
              }};
}

}  // namespace underpass::passes
