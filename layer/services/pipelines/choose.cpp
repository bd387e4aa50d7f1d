#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

// Tells which of a pipeline's shaders a filter selects.
class Identities {
 public:
  explicit Identities(const LoweringRequest& request) : request_(request) {}

  // An empty filter selects all.
  bool areSelectedBy(const ShaderFilter& filter) {
    return filter.isEmpty() || filter.selects(all());
  }

  std::span<const ShaderIdentity> all() {
    for (size_t i = identities_.size(); i < request_.shaders.size(); ++i) {
      const ShaderModule& module = request_.sources[i].module;
      identities_.push_back(
          {module.code->hash, ir::stageName(request_.shaders[i].stage), module.debugName});
    }
    return identities_;
  }

 private:
  const LoweringRequest& request_;
  std::vector<ShaderIdentity> identities_;  // Made only when a filter asks.
};

bool anyAppliesTo(const passes::Lowerings& lowerings, spv::ExecutionModel stage) {
  for (size_t i = 0; i < lowerings.size(); ++i) {
    if (lowerings[i] && passes::appliesTo(static_cast<passes::Lowering>(i), stage)) return true;
  }
  return false;
}

void chooseTreatments(const Settings& settings, Identities& identities, UnmetRequests& unmet,
                      std::vector<passes::Shader>& shaders) {
  for (size_t treatment = 0; treatment < settings.treated.size(); ++treatment) {
    const ShaderFilter& filter = settings.treated[treatment];
    const bool isAlone = passes::isWorkaround(static_cast<passes::Treatment>(treatment));
    for (size_t i = 0; i < shaders.size() && !filter.isEmpty(); ++i) {
      shaders[i].treatments[treatment] =
          filter.selects(isAlone ? identities.all().subspan(i, 1) : identities.all());
      if (shaders[i].treatments[treatment]) unmet.meet(passes::kTreatmentNames[treatment]);
    }
  }
}

// Some features are emulated in chosen pipelines only.
void chooseFeatures(const Offer& offer, bool isChosen, LoweringRequest& request) {
  const bool showsClipped = request.shaders[0].treatments[passes::kShowClipped];
  for (const Description& it : catalogue()) {
    if (!it.isByPipeline || request.target.emulates(it.name)) continue;
    if ((isChosen && offer.emulates(it.name)) || (showsClipped && it.pass == "distances")) {
      request.target.emulated.push_back(it.name);
      request.needsLowering = true;
    }
  }
}

}  // namespace

void chooseLowerings(const Device& device, LoweringRequest& request) {
  const Settings& settings = device.settings;
  Pipelines& pipelines = device.service<Pipelines>();
  passes::PipelineState& state = request.state;
  Identities identities(request);
  for (const ShaderSource& source : request.sources) pipelines.unmet.meet(source.module.code->hash);

  chooseTreatments(settings, identities, pipelines.unmet, request.shaders);
  state.colour = settings.paintColour;
  state.keepsIr = settings.dumpIr && pipelines.observer;
  const bool isChosen = identities.areSelectedBy(settings.lowerFilter);
  if (isChosen) {
    state.lowerings = settings.lowerings;
    pipelines.unmet.meet("lower_filter");
  }
  request.target = pipelines.target;
  chooseFeatures(device.offer, isChosen, request);
  for (const passes::Shader& shader : request.shaders) {
    request.needsLowering |=
        anyAppliesTo(state.lowerings, shader.stage) || std::ranges::max(shader.treatments);
  }

  if (!request.has(spv::ExecutionModelVertex) || request.isSkipped()) return;
  if (!settings.dumpVertices.isEmpty() && identities.areSelectedBy(settings.dumpVertices)) {
    state.savesVertices = state.fetchesVertices = device.offer.uses("emulated_draws");
    pipelines.unmet.meet("dump_vertices");
  }
  if (!settings.clipPlanes.planes.empty() && identities.areSelectedBy(settings.clipPlanesFilter)) {
    state.clipPlanes = settings.clipPlanes;
    request.needsLowering = true;
    pipelines.unmet.meet("clip_planes_filter");
  }
}

}  // namespace underpass::layer
