#include "passes/prepass/native_stages.h"

#include <algorithm>

#include "passes/edit/detach.h"
#include "passes/edit/replace_input.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/capture.h"
#include "passes/prepass/emits.h"
#include "passes/prepass/stores.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

bool writes(const Stage* stage, spv::BuiltIn builtIn) {
  if (!stage) return false;
  const Interface interface(stage->entry);
  return interface.output(builtIn) && interface.output(builtIn)->written;
}

bool usesPointSize(const Stage& stage) {
  return !stage.is(spv::ExecutionModelVertex) &&
         std::ranges::any_of(Interface(stage.entry).items(), [](const InterfaceItem& item) {
           return item.builtIn == spv::BuiltInPointSize && (item.read || item.written);
         });
}

bool losesPrimitiveId(const Module& fragment, const Target& target) {
  const bool isImplied = !fragment.hasCapability(spv::CapabilityGeometry) &&
                         !fragment.hasCapability(spv::CapabilityTessellation);
  return declaresEmulatedStage(fragment, target) ||
         (isImplied && !declaredFeatures(fragment, target).empty());
}

// Else the application has only what the driver offers of Layer and ViewportIndex.
bool choosesInPrepass(const Target& target) {
  return target.emulates(kMultiViewportFeature) || target.emulates(kViewportIndexLayerFeature);
}

bool mayWrite(const Stage& stage, spv::BuiltIn builtIn, const Target& target) {
  if (!choosesInPrepass(target)) return true;
  const bool isGeometry = stage.is(spv::ExecutionModelGeometry);
  if (builtIn == spv::BuiltInViewportIndex) {
    return isGeometry ? !target.emulates(kMultiViewportFeature) : target.writesViewports;
  }
  return isGeometry || target.writesLayers ||
         (target.hasLayerCapability && stage.module->hasCapability(spv::CapabilityShaderLayer));
}

bool lacksOutputOf(const Stage& last, const Stage* fragment, const Target& target) {
  if (!choosesInPrepass(target)) return false;
  for (const spv::BuiltIn builtIn : {spv::BuiltInLayer, spv::BuiltInViewportIndex}) {
    if (writes(&last, builtIn) && !mayWrite(last, builtIn, target)) return true;
  }
  // An older fragment shader cannot have the capability with which the driver hands it on.
  return !target.writesLayers && !last.is(spv::ExecutionModelGeometry) &&
         writes(&last, spv::BuiltInLayer) && reads(fragment, spv::BuiltInLayer) &&
         !fragment->module->hasCapability(spv::CapabilityShaderLayer);
}

void fitProducer(Stage& stage, const Target& target) {
  Module& module = *stage.module;
  // What it has lost may have implied these.
  if (stage.is(spv::ExecutionModelGeometry)) {
    module.addCapability(spv::CapabilityGeometry);
    if (lacksStreams(target)) dropStreams(stage.entry);
  } else if (!stage.is(spv::ExecutionModelVertex)) {
    module.addCapability(spv::CapabilityTessellation);
  }
  std::vector<InterfaceItem> items = Interface(stage.entry).items();
  if (target.emulates(kTransformFeedbackFeature)) {
    stage.entry.removeMode(spv::ExecutionModeXfb);
    undecorateCaptures(module, items);
    items = Interface(stage.entry).items();
  }
  // These are not written, or a later stage makes them void.
  std::erase_if(items, [&](const InterfaceItem& item) {
    const auto builtIn = static_cast<spv::BuiltIn>(item.builtIn.value_or(0));
    return (builtIn != spv::BuiltInLayer && builtIn != spv::BuiltInViewportIndex) ||
           mayWrite(stage, builtIn, target);
  });
  if (!items.empty()) detach(module, items);
  if (stage.is(spv::ExecutionModelGeometry) &&
      Interface(stage.entry).output(spv::BuiltInViewportIndex)) {
    module.addCapability(spv::CapabilityMultiViewport);
  }
}

// Takes the input out if it is not read, or if nothing gives it.
bool staysInput(const EntryPoint& fragment, spv::BuiltIn builtIn, bool isGiven) {
  const Interface interface(fragment);
  const InterfaceItem* item = interface.input(builtIn);
  if (!item) return false;
  if (!item->read) {
    detach(fragment.module(), {*item});
    return false;
  }
  return isGiven || !replaceWithConstant(fragment, builtIn, 0);
}

void fitFragmentShader(Stage& stage, const Stage* last, const Target& target) {
  Module& module = *stage.module;
  if (staysInput(stage.entry, spv::BuiltInViewportIndex, writes(last, spv::BuiltInViewportIndex))) {
    module.addCapability(spv::CapabilityMultiViewport);
  }
  // The driver's own geometry stage supplies the others.
  if (module.hasCapability(spv::CapabilityGeometry)) return;
  staysInput(stage.entry, spv::BuiltInPrimitiveId, true);
  const bool isGiven = target.writesLayers || writes(last, spv::BuiltInLayer);
  if (!staysInput(stage.entry, spv::BuiltInLayer, isGiven)) return;
  if (target.writesLayers) {
    declareLayerOutput(module);
  } else if (last->is(spv::ExecutionModelGeometry)) {
    module.addCapability(spv::CapabilityGeometry);
  }
}

}  // namespace

bool reads(const Stage* stage, spv::BuiltIn builtIn) {
  if (!stage) return false;
  const Interface interface(stage->entry);
  return interface.input(builtIn) && interface.input(builtIn)->read;
}

bool usesWhatDriverLacks(Pipeline& pipeline) {
  const Target& target = pipeline.target;
  const std::span<Stage> stages = pipeline.beforeRasterizer();
  auto usesIt = [&](const Stage& stage) {
    return isEmulated(stage.shader.stage, target) ||
           (target.emulates(kVertexStoresFeature) && stores(stage.entry)) ||
           (target.emulates(kStagePointSizeFeature) && usesPointSize(stage)) ||
           (lacksStreams(target) && usesLaterStreams(stage.entry));
  };
  for (const Stage& stage : stages) {
    if (blame(stage.shader, [&] { return usesIt(stage); })) return true;
  }
  const Stage* fragment = pipeline.fragment();
  return blame(stages.back().shader,
               [&] { return lacksOutputOf(stages.back(), fragment, target); }) ||
         (fragment && losesPrimitiveId(*fragment->module, target) &&
          reads(fragment, spv::BuiltInPrimitiveId));
}

void fitToDriver(Pipeline& pipeline) {
  const Stage* last = nullptr;
  for (Stage& stage : pipeline.stages) {
    blame(stage.shader, [&] {
      const bool isOfStage = declaresEmulatedStage(*stage.module, pipeline.target);
      if (!dropCapabilitiesOfFeatures(*stage.module, pipeline.target)) return;
      stage.note(kStreamsPass, std::string("drops the capability of an emulated ") +
                                   (isOfStage ? "stage" : "feature"));
      if (stage.is(spv::ExecutionModelFragment)) fitFragmentShader(stage, last, pipeline.target);
      if (stage.shader.stage < spv::ExecutionModelFragment) fitProducer(stage, pipeline.target);
    });
    last = &stage;
  }
}

}  // namespace underpass::passes::prepass
