#include "layer/pipeline/choose.h"

#include <algorithm>

namespace underpass::layer {
namespace {

bool anyAppliesTo(const passes::Lowerings& lowerings, spv::ExecutionModel stage) {
  for (size_t i = 0; i < lowerings.size(); ++i) {
    if (lowerings[i] && passes::appliesTo(static_cast<passes::Lowering>(i), stage)) return true;
  }
  return false;
}

void chooseTreatments(const Device& device, std::span<const ShaderIdentity> identities,
                      std::vector<passes::Shader>& shaders) {
  const Settings& settings = device.settings;
  for (size_t treatment = 0; treatment < settings.treated.size(); ++treatment) {
    const ShaderFilter& filter = settings.treated[treatment];
    const bool isAlone = passes::isWorkaround(static_cast<passes::Treatment>(treatment));
    for (size_t i = 0; i < shaders.size() && !filter.isEmpty(); ++i) {
      shaders[i].treatments[treatment] =
          filter.selects(isAlone ? identities.subspan(i, 1) : identities);
      if (shaders[i].treatments[treatment]) device.unmet.meet(passes::kTreatmentNames[treatment]);
    }
  }
}

// Some features are emulated in chosen pipelines only. Returns whether this is one.
bool widenTarget(const Device& device, bool isChosen, bool showsClipped, passes::Target& target) {
  bool widened = false;
  auto widen = [&](Feature feature, bool isNeeded) {
    const bool wanted = isNeeded || (isChosen && device.capabilities.emulates(feature));
    if (!wanted || target.emulates(kFeatureNames[feature])) return;
    widened = true;
    target.emulated.push_back(kFeatureNames[feature]);
  };
  widen(kClipDistance, showsClipped);
  widen(kCullDistance, showsClipped);
  widen(kDrawParameters, false);
  return widened;
}

}  // namespace

void chooseLowerings(const Device& device, std::optional<passes::ClipPlanes> ownPlanes,
                     PipelineDescription& description) {
  const Settings& settings = device.settings;
  std::vector<passes::Shader>& shaders = description.shaders;
  passes::PipelineState& state = description.state;
  const bool hasFilters = !settings.lowerFilter.isEmpty() || !settings.clipPlanesFilter.isEmpty() ||
                          !std::ranges::all_of(settings.treated, &ShaderFilter::isEmpty);
  std::vector<ShaderIdentity> identities;
  for (size_t i = 0; i < shaders.size(); ++i) {
    const ShaderModule& module = description.sources[i].module;
    if (hasFilters) {
      identities.push_back({module.code->hash, ir::stageName(shaders[i].stage), module.debugName});
    }
    description.needsLowering |= module.code->needsLowering;
    device.unmet.meet(module.code->hash);
  }
  chooseTreatments(device, identities, shaders);
  state.colour = settings.paintColour;
  state.keepsIr = device.dumps() && settings.dumpIr;

  const bool isChosen = settings.lowerFilter.selects(identities);
  if (isChosen) {
    state.lowerings = settings.lowerings;
    device.unmet.meet("lower_filter");
  }
  description.target = device.target;
  description.needsLowering |= widenTarget(
      device, isChosen, shaders[0].treatments[passes::kShowClipped], description.target);
  for (const passes::Shader& shader : shaders) {
    description.needsLowering |=
        anyAppliesTo(state.lowerings, shader.stage) || std::ranges::max(shader.treatments);
  }

  if (shaders[0].stage != spv::ExecutionModelVertex || description.isSkipped()) return;
  description.asksForPlanes = ownPlanes.has_value();
  state.clipPlanes = std::move(ownPlanes);
  if (!state.clipPlanes && !settings.clipPlanes.planes.empty() &&
      settings.clipPlanesFilter.selects(identities)) {
    state.clipPlanes = settings.clipPlanes;
    device.unmet.meet("clip_planes_filter");
  }
  description.needsLowering |= state.clipPlanes.has_value();
}

}  // namespace underpass::layer
