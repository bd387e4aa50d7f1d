#include "passes/pipeline/lower_pipeline.h"

#include <algorithm>

#include "passes/debug/treat_stage.h"
#include "passes/draw/draw_parameters.h"
#include "passes/draw/draw_values.h"
#include "passes/draw/patch_vertices.h"
#include "passes/draw/vertex_id.h"
#include "passes/geometry/counted_emits.h"
#include "passes/optimize/load_stage.h"
#include "passes/pipeline/lowering_cache.h"
#include "passes/planes/add_planes.h"
#include "passes/planes/clip_vertex.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/invariance.h"
#include "passes/replace/check_replacements.h"

namespace underpass::passes {
namespace {

using namespace ir;

bool run(Lowering lowering, Stage& stage, const PatchSize& patch) {
  switch (lowering) {
    case kPatchVertices: return lowerPatchVertices(stage.entry, patch, stage.parameters);
    case kVertexIdAddBase: return addBaseToVertexId(stage.entry);
    case kVertexIdZeroBase: return subtractBaseFromVertexId(stage.entry);
    case kGsCounters: return lowerToCountedEmits(stage.entry);
  }
  return false;
}

// Either tessellation shader may declare the control shader's output size.
PatchSize controlOutputSize(const std::vector<Stage>& stages) {
  for (const Stage& stage : stages) {
    if (!appliesTo(kPatchVertices, stage.shader.stage)) continue;
    if (const auto size = stage.entry.mode(spv::ExecutionModeOutputVertices)) return {size};
  }
  return {};
}

bool lowerClipPlanes(Stage& last, Stage* fragment, const ClipPlanes& request,
                     const Target& target) {
  if (!addClipPlanes(last.entry, request, last.parameters, target)) return false;
  last.note(kPlanesPass);
  const DroppedClipVertex dropped =
      dropClipVertex(last.entry, request.clipVertex, fragment ? &fragment->entry : nullptr);
  fitOutputsToLimits(last.entry, target);
  if (dropped.output) last.note(kPlanesPass, "drops the clip vertex");
  if (fragment && dropped.input) fragment->note(kPlanesPass, "drops the clip vertex");
  return true;
}

DrawInputs bind(std::span<Stage> stages, const Target& target) {
  std::vector<ParameterUser> users;
  for (const Stage& stage : stages) users.push_back({stage.entry, &stage.parameters});
  const BoundParameters bound =
      blame(stages[0].shader, [&] { return bindParameters(users, target); });
  for (size_t i = 0; i < bound.locations.size(); ++i) {
    stages[i].note(kDrawValuesPass,
                   "takes per-draw values at location " + std::to_string(bound.locations[i]));
  }
  return bound.inputs;
}

Stage loadAndTreat(const Shader& shader, const PipelineState& state,
                   std::vector<std::string>& notes) {
  Stage stage = loadStage(shader);
  stage.keepsIr = state.keepsIr;
  if (shader.isReplacement) stage.note(kReplacePass);
  treatStage(stage, state.colour, notes);
  return stage;
}

// Planes make clip distances and vertex ids need draw parameters, so they come before the emulation
// of those. Distances come last, and take the varyings that are left.
LoweredPipeline lower(std::span<const Shader> shaders, const PipelineState& state,
                      const Target& target) {
  LoweredPipeline result;
  std::vector<Stage> stages;
  stages.reserve(shaders.size());
  for (const Shader& shader : shaders) {
    stages.push_back(blame(shader, [&] { return loadAndTreat(shader, state, result.notes); }));
  }
  for (Stage& stage : stages) {
    blame(stage.shader, [&] {
      const bool isControl = stage.is(spv::ExecutionModelTessellationControl);
      lowerStage(stage, state.lowerings,
                 isControl ? state.controlPoints : controlOutputSize(stages), target);
    });
  }

  Stage* fragment = stages.back().is(spv::ExecutionModelFragment) ? &stages.back() : nullptr;
  const std::span early = std::span(stages).first(stages.size() - (fragment ? 1 : 0));
  if (state.clipPlanes && state.raster.mayRasterize) {
    Stage& last = early.back();
    if (!blame(last.shader,
               [&] { return lowerClipPlanes(last, fragment, *state.clipPlanes, target); })) {
      result.notes.push_back(
          "clip planes leave " + last.shader.name +
          " alone: it has its own clip distances or no Position, or no plane is enabled");
    }
  }
  if (!early.empty()) result.drawInputs = bind(early, target);
  result.prepass = prepass::lowerToPrepass(stages, state, target);
  RasterState raster = state.raster;
  Target afterPrepass = target;
  if (result.prepass) {
    raster.primitive = result.prepass->primitive();
    if (state.clipsGeometry) raster.fillsPolygons = true;
    if (result.prepass->hidesEdges) afterPrepass.emulated.push_back(kCullDistanceFeature);
  }
  result.inexact = lowerDistances(stages, raster, afterPrepass, state.colour);
  for (const Stage& stage : stages) {
    if (auto lowered = resultOf(stage)) result.shaders.push_back(std::move(*lowered));
  }
  return result;
}

// Then what becomes of each stage depends on its neighbours only through its DistanceEdits.
bool needsOnlyDistances(std::span<const Shader> shaders, const PipelineState& state,
                        const Target& target) {
  return changesDistances(shaders[0], state.raster, target) && !state.clipPlanes &&
         !state.runsInCompute && !state.clipsGeometry && !std::ranges::max(state.lowerings) &&
         std::ranges::none_of(
             shaders, [](const Shader& shader) { return std::ranges::max(shader.treatments); });
}

size_t bytesOf(const LoweredShader& shader) { return shader.code.size() * sizeof(Word); }

struct EditedShader {
  std::optional<LoweredShader> lowered;
  std::vector<Inexact> inexact;
};

struct Analysis {
  StageUsage usage;
  bool needsMore;  // Emulated draw parameters or stages.
};

// A stage is read only if the cache lacks something of it. Nothing if one needs more than this.
std::optional<LoweredPipeline> lowerDistancesApart(std::span<const Shader> shaders,
                                                   const PipelineState& state, const Target& target,
                                                   LoweringCache& cache) {
  std::vector<std::optional<Stage>> loaded(shaders.size());
  auto stageAt = [&](size_t i) -> Stage& {
    if (!loaded[i]) loaded[i] = blame(shaders[i], [&] { return loadStage(shaders[i]); });
    return *loaded[i];
  };
  // Only the editing of a fragment shader depends on more of the state.
  const PipelineState least{.raster = {.mayRasterize = state.raster.mayRasterize}};
  std::vector<StageUsage> usages;
  for (size_t i = 0; i < shaders.size(); ++i) {
    const bool isLast = i == lastBeforeRasterizer(shaders);
    auto analyze = [&] {
      const Stage& stage = stageAt(i);
      return Analysis{
          analyzeDistances(stage, isLast, state.raster, target),
          (target.emulates(kDrawParametersFeature) && mentionsDrawParameters(stage.entry)) ||
              prepass::declaresEmulatedStage(*stage.module, target) ||
              prepass::mustSpellOutInvariance(*stage.module, target)};
    };
    auto analysis = cache.recall<Analysis>({shaders.subspan(i, 1), least, target, isLast}, analyze,
                                           [](const Analysis&) { return size_t{0}; });
    if (analysis.needsMore) return std::nullopt;
    usages.push_back(analysis.usage);
  }

  DistancePlan plan = planDistances(shaders, usages, state.raster, target);
  LoweredPipeline result{.inexact = std::move(plan.inexact)};
  for (size_t i = 0; i < plan.edits.size(); ++i) {
    auto edit = [&](Stage& stage) {
      EditedShader edited;
      applyDistances(stage, plan.edits[i], state.raster, target, state.colour, edited.inexact);
      edited.lowered = resultOf(stage);
      return edited;
    };
    EditedShader edited;
    if (i == shaders.size()) {
      Stage added = addedFragmentStage(shaders.back(), state.raster, false);
      edited = edit(added);
    } else {
      const bool isFragment = shaders[i].stage == spv::ExecutionModelFragment;
      edited = cache.recall<EditedShader>(
          {shaders.subspan(i, 1), isFragment ? state : least, target, plan.edits[i]},
          [&] { return edit(stageAt(i)); },
          [](const EditedShader& made) { return made.lowered ? bytesOf(*made.lowered) : 0; });
    }
    if (edited.lowered) result.shaders.push_back(std::move(*edited.lowered));
    result.inexact.insert(result.inexact.end(), edited.inexact.begin(), edited.inexact.end());
  }
  return result;
}

LoweredPipeline lowerCached(std::span<const Shader> shaders, const PipelineState& state,
                            const Target& target, LoweringCache& cache) {
  if (needsOnlyDistances(shaders, state, target)) {
    if (auto lowered = lowerDistancesApart(shaders, state, target, cache))
      return std::move(*lowered);
  }
  return cache.recall<LoweredPipeline>(
      {shaders, state, target}, [&] { return lower(shaders, state, target); },
      [](const LoweredPipeline& made) {
        size_t bytes = 0;
        for (const LoweredShader& shader : made.shaders) bytes += bytesOf(shader);
        if (!made.prepass) return bytes;
        for (const prepass::StageKernel& kernel : made.prepass->kernels)
          bytes += bytesOf(kernel.shader);
        return bytes;
      });
}

// Where the fragment shader's test is not exact, primitives are clipped in compute if they can be.
template <class Lower>
LoweredPipeline lowerExactly(PipelineState state, const Target& target, Lower lowerWith) {
  LoweredPipeline result = lowerWith(state);
  if (!target.holdsPasses || result.inexact.empty()) return result;
  const bool varies = !state.raster.fillsPolygons;
  if (varies) {
    state.raster.fillsPolygons = true;
    result = lowerWith(state);
  }
  if (!result.inexact.empty()) {
    state.clipsGeometry = true;
    if (auto clipped = attempt([&] { return lowerWith(state); })) result = std::move(*clipped);
  }
  result.variesWithPolygonMode = varies;
  return result;
}

}  // namespace

bool appliesTo(Lowering lowering, spv::ExecutionModel stage) {
  if (lowering == kPatchVertices) {
    return stage == spv::ExecutionModelTessellationControl ||
           stage == spv::ExecutionModelTessellationEvaluation;
  }
  return stage ==
         (lowering == kGsCounters ? spv::ExecutionModelGeometry : spv::ExecutionModelVertex);
}

void lowerStage(Stage& stage, const Lowerings& lowerings, const PatchSize& patch,
                const Target& target) {
  for (size_t i = 0; i < lowerings.size(); ++i) {
    const auto lowering = static_cast<Lowering>(i);
    if (lowerings[i] && appliesTo(lowering, stage.shader.stage) && run(lowering, stage, patch)) {
      stage.note(kLoweringNames[i]);
    }
  }
  if (target.emulates(kDrawParametersFeature) &&
      lowerDrawParameters(stage.entry, stage.parameters)) {
    stage.note(kDrawParametersPass);
  }
}

const LoweredShader* LoweredPipeline::find(spv::ExecutionModel stage) const {
  const auto found = std::ranges::find(shaders, stage, &LoweredShader::stage);
  return found == shaders.end() ? nullptr : &*found;
}

Result<LoweredPipeline> lowerPipeline(std::span<const Shader> shaders, const PipelineState& state,
                                      const Target& target, LoweringCache* cache) {
  const bool isCached =
      cache && !state.keepsIr && std::ranges::none_of(shaders, &std::string::empty, &Shader::hash);
  return attempt([&] {
    return lowerExactly(state, target, [&](const PipelineState& tried) {
      return isCached ? lowerCached(shaders, tried, target, *cache) : lower(shaders, tried, target);
    });
  });
}

}  // namespace underpass::passes
