#include "passes/prepass/capabilities.h"

#include <algorithm>

#include "passes/draw/draw_parameters.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr std::string_view kLayerExtension = "SPV_EXT_shader_viewport_index_layer";

std::vector<spv::Capability> capabilitiesOf(bool geometry, bool tessellation) {
  std::vector<spv::Capability> all;
  if (geometry) {
    all = {spv::CapabilityGeometry, spv::CapabilityGeometryPointSize,
           spv::CapabilityGeometryStreams};
  }
  if (tessellation) {
    all.insert(all.end(), {spv::CapabilityTessellation, spv::CapabilityTessellationPointSize});
  }
  return all;
}

bool drop(Module& module, const std::vector<spv::Capability>& capabilities) {
  bool dropped = false;
  for (const spv::Capability capability : capabilities) {
    dropped |= module.removeCapability(capability);
  }
  if (dropped) module.addCapability(spv::CapabilityShader);  // They imply it.
  return dropped;
}

}  // namespace

bool isEmulated(spv::ExecutionModel stage, const Target& target) {
  if (stage == spv::ExecutionModelGeometry) return target.emulates(kGeometryShaderFeature);
  return target.emulates(kTessellationShaderFeature) &&
         (stage == spv::ExecutionModelTessellationControl ||
          stage == spv::ExecutionModelTessellationEvaluation);
}

bool declaresEmulatedStage(const Module& module, const Target& target) {
  return std::ranges::any_of(
      capabilitiesOf(target.emulates(kGeometryShaderFeature),
                     target.emulates(kTessellationShaderFeature)),
      [&](spv::Capability capability) { return module.hasCapability(capability); });
}

bool dropEmulatedStages(Module& module, const Target& target) {
  return drop(module, capabilitiesOf(target.emulates(kGeometryShaderFeature),
                                     target.emulates(kTessellationShaderFeature)));
}

void dropGraphicsCapabilities(Module& module) {
  drop(module, capabilitiesOf(true, true));
  drop(module,
       {spv::CapabilityTransformFeedback, spv::CapabilityClipDistance, spv::CapabilityCullDistance,
        spv::CapabilityMultiViewport, spv::CapabilityShaderLayer,
        spv::CapabilityShaderViewportIndex, spv::CapabilityShaderViewportIndexLayerEXT});
  undeclareDrawParameters(module);
  for (Instruction* extension : module.section(Section::Extensions)) {
    if (extension->string(0) == kLayerExtension) extension->erase();
  }
}

void declareLayerOutput(Module& module) {
  module.addCapability(spv::CapabilityShaderViewportIndexLayerEXT);
  module.addExtension(kLayerExtension);
}

}  // namespace underpass::passes::prepass
