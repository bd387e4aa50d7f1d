#include "passes/pipeline/lower_pipeline.h"

#include <algorithm>

#include "passes/optimize/load_stage.h"
#include "passes/pipeline/lowering_cache.h"
#include "passes/pipeline/passes.h"

namespace underpass::passes {
namespace {

using namespace ir;

bool isAskedFor(const Pass& pass, const Shader& shader, const PipelineState& state,
                const Target& target) {
  return pass.isAskedFor && pass.isAskedFor(shader, state, target);
}

bool applies(const Pass& pass, const Stage& stage, const PipelineState& state,
             const Target& target) {
  return isAskedFor(pass, stage.shader, state, target) ||
         (pass.isNeededBy && pass.isNeededBy(*stage.module, stage.parameters, target));
}

template <class T>
void moveInto(std::vector<T>& all, std::vector<T>& more) {
  std::ranges::move(more, std::back_inserter(all));
  more.clear();
}

// Runs the passes on all stages together.
void lowerTogether(Pipeline& pipeline) {
  for (const Pass& pass : allPasses()) {
    bool appliesToAny = false;
    for (Stage& stage : pipeline.stages) {
      blame(stage.shader, [&] {
        if (!applies(pass, stage, pipeline.state, pipeline.target)) return;
        appliesToAny = true;
        if (pass.runOnStage) pass.runOnStage(stage, pipeline.target, pipeline.state.colour);
      });
    }
    if (!appliesToAny || !pass.runOnPipeline) continue;
    // The pass may remove stages.
    for (Stage& stage : pipeline.stages) moveInto(pipeline.notes, stage.notes);
    pass.runOnPipeline(pipeline);
  }
}

struct AnalyzedStage {
  bool needsPipeline = false;
  std::vector<std::string> notes;
  StageUsage usage;
};

struct FinishedStage {
  std::optional<LoweredShader> lowered;
  std::vector<Inexact> inexact;
};

size_t bytesOf(const LoweredShader& shader) { return shader.code.size() * sizeof(Word); }
size_t bytesOf(const AnalyzedStage&) { return 0; }
size_t bytesOf(const FinishedStage& stage) { return stage.lowered ? bytesOf(*stage.lowered) : 0; }

size_t bytesOf(const LoweredPipeline& pipeline) {
  size_t bytes = 0;
  for (const LoweredShader& shader : pipeline.shaders) bytes += bytesOf(shader);
  if (!pipeline.prepass) return bytes;
  for (const prepass::StageKernel& kernel : pipeline.prepass->kernels)
    bytes += bytesOf(kernel.shader);
  return bytes;
}

// Takes a pipeline through the list of passes. With a cache, each stage goes through it alone, and
// is read only if the cache lacks something of it.
class PassRunner {
 public:
  PassRunner(std::span<const Shader> shaders, const PipelineState& state, const Target& target,
             LoweringCache* cache)
      : shaders_(shaders), pipeline_{state, target}, cache_(cache), stages_(shaders.size()) {}

  // Nothing if the stages go alone, and a pass that depends on the whole pipeline applies.
  std::optional<LoweredPipeline> run() {
    if (!cache_) takeAllStages();
    const bool linksDistances = changesDistances(shaders_[0], pipeline_.state, pipeline_.target);
    std::vector<StageUsage> usages;
    for (size_t i = 0; i < shaders_.size(); ++i) {
      AnalyzedStage analyzed = analyze(i, linksDistances);
      if (analyzed.needsPipeline) return std::nullopt;
      moveInto(pipeline_.notes, analyzed.notes);
      usages.push_back(analyzed.usage);
    }
    DistancePlan plan =
        linksDistances ? planDistances(shaders_, usages, pipeline_.state.raster, pipeline_.target)
                       : DistancePlan{.edits = std::vector<DistanceEdits>(shaders_.size())};

    LoweredPipeline result{.inexact = std::move(plan.inexact),
                           .notes = std::move(pipeline_.notes),
                           .causes = std::move(pipeline_.causes),
                           .drawInputs = pipeline_.drawInputs};
    if (auto* made = std::any_cast<prepass::PrepassPlan>(&pipeline_.prepassPlan)) {
      result.prepass = std::move(*made);
    }
    for (size_t i = 0; i < plan.edits.size(); ++i) {
      FinishedStage finished = finish(i, plan.edits[i]);
      if (finished.lowered) result.shaders.push_back(std::move(*finished.lowered));
      moveInto(result.inexact, finished.inexact);
    }
    return result;
  }

 private:
  using Analysis = LoweringCache::Analysis;

  Stage load(const Shader& shader) const {
    Stage stage = blame(shader, [&] { return loadStage(shader); });
    stage.keepsIr = pipeline_.state.keepsIr;
    return stage;
  }

  void takeAllStages() {
    for (const Shader& shader : shaders_) pipeline_.stages.push_back(load(shader));
    lowerTogether(pipeline_);
    stages_.clear();
    for (Stage& stage : pipeline_.stages) {
      remainingShaders_.push_back(stage.shader);
      stages_.emplace_back(std::move(stage));
    }
    shaders_ = remainingShaders_;
  }

  // As it is before distances are lowered.
  Stage& stageAt(size_t i) {
    if (stages_[i]) return *stages_[i];
    Stage& stage = stages_[i].emplace(load(shaders_[i]));
    needsPipeline_ =
        !blame(stage.shader, [&] { return lowerAlone(stage, pipeline_.state, pipeline_.target); });
    return stage;
  }

  AnalyzedStage analyze(size_t i, bool linksDistances) {
    const bool isLast = linksDistances && i == lastBeforeRasterizer(shaders_);
    const Analysis step = isLast           ? Analysis::OfLastStage
                          : linksDistances ? Analysis::OfInnerStage
                                           : Analysis::None;
    return recall(i, step, false, [&] {
      const Stage& stage = stageAt(i);
      AnalyzedStage analyzed{needsPipeline_, stage.notes};
      if (linksDistances && !needsPipeline_) {
        analyzed.usage = analyzeDistances(stage, isLast, pipeline_.state.raster, pipeline_.target);
      }
      return analyzed;
    });
  }

  // Past the last shader is the fragment shader that the plan adds.
  FinishedStage finish(size_t i, const DistanceEdits& edits) {
    const PipelineState& state = pipeline_.state;
    auto edit = [&](Stage& stage) {
      FinishedStage finished;
      applyDistances(stage, edits, state.raster, pipeline_.target, state.colour, finished.inexact);
      finished.lowered = resultOf(stage);
      return finished;
    };
    if (i == shaders_.size()) {
      Stage added = addedFragmentStage(shaders_.back(), state.raster, state.keepsIr);
      return edit(added);
    }
    return recall(i, edits, shaders_[i].stage == spv::ExecutionModelFragment,
                  [&] { return edit(stageAt(i)); });
  }

  // A stage depends on the state through the passes that it asks for and the colour that they are
  // given. Distances also ask whether it rasterizes, and only a fragment shader's test asks more.
  template <class Work>
  std::invoke_result_t<Work> recall(size_t i, decltype(LoweringCache::Question::step) step,
                                    bool seesRaster, Work work) {
    if (!cache_) return work();
    const PipelineState& state = pipeline_.state;
    const PipelineState least{
        .raster =
            seesRaster ? state.raster : RasterState{.mayRasterize = state.raster.mayRasterize},
        .colour = state.colour};
    uint64_t asked = 0;
    for (const Pass& pass : allPasses()) {
      asked = asked << 1 | isAskedFor(pass, shaders_[i], state, pipeline_.target);
    }
    return cache_->recall<std::invoke_result_t<Work>>(
        {shaders_.subspan(i, 1), least, pipeline_.target, std::move(step), asked}, work,
        [](const auto& answer) { return bytesOf(answer); });
  }

  std::span<const Shader> shaders_;
  Pipeline pipeline_;
  LoweringCache* cache_;
  std::vector<std::optional<Stage>> stages_;
  std::vector<Shader> remainingShaders_;
  bool needsPipeline_ = false;
};

LoweredPipeline lower(std::span<const Shader> shaders, const PipelineState& state,
                      const Target& target, LoweringCache* cache) {
  auto together = [&] { return *PassRunner(shaders, state, target, nullptr).run(); };
  if (!cache) return together();
  const bool asksForPipeline = std::ranges::any_of(allPasses(), [&](const Pass& pass) {
    return pass.runOnPipeline && std::ranges::any_of(shaders, [&](const Shader& shader) {
             return isAskedFor(pass, shader, state, target);
           });
  });
  if (!asksForPipeline) {
    if (auto lowered = PassRunner(shaders, state, target, cache).run()) return std::move(*lowered);
  }
  return cache->recall<LoweredPipeline>({shaders, state, target}, together,
                                        [](const LoweredPipeline& made) { return bytesOf(made); });
}

// Where the fragment shader's test is not exact, primitives are clipped in compute if they can be.
template <class Lower>
LoweredPipeline lowerExactly(PipelineState state, const Target& target, Lower lowerWith) {
  LoweredPipeline result = lowerWith(state);
  if (!target.holdsPasses || state.keepsItsStages || result.inexact.empty()) return result;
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
  PipelineState state;
  state.lowerings[lowering] = true;
  const auto pass = std::ranges::find(allPasses(), kLoweringNames[lowering], &Pass::name);
  return isAskedFor(*pass, {.stage = stage}, state, {});
}

bool lowerAlone(Stage& stage, const PipelineState& state, const Target& target) {
  bool isEnough = true;
  for (const Pass& pass : allPasses()) {
    if (pass.runOnPipeline) isEnough &= !applies(pass, stage, state, target);
    if (pass.runOnStage && applies(pass, stage, state, target))
      pass.runOnStage(stage, target, state.colour);
  }
  return isEnough;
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
      return lower(shaders, tried, target, isCached ? cache : nullptr);
    });
  });
}

}  // namespace underpass::passes
