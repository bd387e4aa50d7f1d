#include "passes/prepass/capabilities.h"

#include <algorithm>

#include "passes/draw/draw_parameters.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr std::string_view kLayerExtension = "SPV_EXT_shader_viewport_index_layer";

// The driver must not see the capability while the feature is emulated.
constexpr std::pair<spv::Capability, std::string_view> kCapabilities[] = {
    {spv::CapabilityGeometry, kGeometryShaderFeature},
    {spv::CapabilityGeometryPointSize, kGeometryShaderFeature},
    {spv::CapabilityGeometryStreams, kGeometryShaderFeature},
    {spv::CapabilityTessellation, kTessellationShaderFeature},
    {spv::CapabilityTessellationPointSize, kTessellationShaderFeature},
    {spv::CapabilityTransformFeedback, kTransformFeedbackFeature},
    {spv::CapabilityGeometryStreams, kTransformFeedbackFeature},
    {spv::CapabilityGeometryStreams, kGeometryStreamsFeature},
    {spv::CapabilityMultiViewport, kMultiViewportFeature},
    {spv::CapabilityShaderViewportIndex, kMultiViewportFeature},
    {spv::CapabilityShaderViewportIndex, kViewportIndexLayerFeature},
    {spv::CapabilityShaderLayer, kViewportIndexLayerFeature},
    {spv::CapabilityShaderViewportIndexLayerEXT, kViewportIndexLayerFeature},
    {spv::CapabilityGeometryPointSize, kStagePointSizeFeature},
    {spv::CapabilityTessellationPointSize, kStagePointSizeFeature}};

bool isKept(spv::Capability capability, const Target& target) {
  return capability == spv::CapabilityShaderLayer && target.hasLayerCapability;
}

bool drop(Module& module, spv::Capability capability) {
  if (!module.removeCapability(capability)) return false;
  module.addCapability(spv::CapabilityShader);  // They imply it.
  if (capability != spv::CapabilityShaderViewportIndexLayerEXT) return true;
  for (Instruction* extension : module.section(Section::Extensions)) {
    if (extension->string(0) == kLayerExtension) extension->erase();
  }
  return true;
}

}  // namespace

bool isEmulated(spv::ExecutionModel stage, const Target& target) {
  if (stage == spv::ExecutionModelGeometry) return target.emulates(kGeometryShaderFeature);
  return target.emulates(kTessellationShaderFeature) &&
         (stage == spv::ExecutionModelTessellationControl ||
          stage == spv::ExecutionModelTessellationEvaluation);
}

bool declaresEmulatedStage(const Module& module, const Target& target) {
  return std::ranges::any_of(declaredFeatures(module, target), [](std::string_view feature) {
    return feature == kGeometryShaderFeature || feature == kTessellationShaderFeature;
  });
}

std::vector<std::string_view> declaredFeatures(const Module& module, const Target& target) {
  std::vector<std::string_view> features;
  for (const auto& [capability, feature] : kCapabilities) {
    if (target.emulates(feature) && module.hasCapability(capability) &&
        !isKept(capability, target)) {
      features.push_back(feature);
    }
  }
  return features;
}

bool dropCapabilitiesOfFeatures(Module& module, const Target& target) {
  bool dropped = false;
  for (const auto& [capability, feature] : kCapabilities) {
    dropped |= target.emulates(feature) && !isKept(capability, target) && drop(module, capability);
  }
  return dropped;
}

bool lacksStreams(const Target& target) {
  return target.emulates(kTransformFeedbackFeature) || target.emulates(kGeometryStreamsFeature);
}

void dropGraphicsCapabilities(Module& module) {
  for (const auto& [capability, feature] : kCapabilities) drop(module, capability);
  drop(module, spv::CapabilityClipDistance);
  drop(module, spv::CapabilityCullDistance);
  undeclareDrawParameters(module);
}

void declareLayerOutput(Module& module) {
  module.addCapability(spv::CapabilityShaderViewportIndexLayerEXT);
  module.addExtension(kLayerExtension);
}

}  // namespace underpass::passes::prepass
