#include "passes/distances/lower_distances.h"

#include "passes/distances/early_tests.h"
#include "passes/distances/pack_distances.h"
#include "passes/distances/test_distances.h"

namespace underpass::passes {
namespace {

using namespace ir;

std::string describe(const Link& link) {
  if (link.empty()) return "no varying";
  std::string text = link.size() == 1 ? "location " : "locations ";
  for (const Varying& varying : link) {
    text += (&varying == link.data() ? "" : ", ") + std::to_string(varying.location);
  }
  return text;
}

std::string describe(const SideUsage& side) {
  return std::to_string(side.arrays[kClip].length) + " clip and " +
         std::to_string(side.arrays[kCull].length) + " cull distances";
}

class DistanceLowering {
 public:
  DistanceLowering(std::vector<Stage>& stages, const RasterState& raster, const Target& target,
                   const Colour& tint)
      : stages_(stages), raster_(raster), target_(target), tint_(tint) {}

  std::vector<Inexact> run() {
    if (!stages_[0].shader.isPlaceholder && !stages_[0].is(spv::ExecutionModelGLCompute)) linkAll();
    for (Stage& stage : stages_) dropCapabilities(stage);
    return std::move(inexact_);
  }

 private:
  void linkAll() {
    for (const Stage& stage : stages_) analyze(stage);
    const size_t beforeRasterizer = stages_.size() - (hasFragmentStage() ? 1 : 0);
    for (size_t i = 0; i + 1 < beforeRasterizer; ++i) linkStages(i, i + 1);
    if (beforeRasterizer > 0) linkToRasterizer(beforeRasterizer - 1);
  }

  bool showsClipped() const { return stages_[0].shader.treatments[kShowClipped]; }
  bool hasFragmentStage() const { return stages_.back().is(spv::ExecutionModelFragment); }

  void analyze(const Stage& stage) {
    usages_.push_back(blame(
        stage.shader, [&] { return analyzeUsage(stage.entry, Interface(stage.entry), target_); }));
  }

  Link plan(size_t producer, const StageUsage* consumer, Test test) const {
    return blame(stages_[producer].shader,
                 [&] { return planLink(usages_[producer], consumer, test, target_); });
  }

  void pack(size_t index, const Link& link) {
    Stage& stage = stages_[index];
    blame(stage.shader, [&] { packOutputs(stage.entry, link, target_); });
    stage.note(kDistancesPass,
               "writes " + describe(usages_[index].outputs) + " to " + describe(link));
  }

  std::vector<Instruction*> unpack(size_t index, const Link& link) {
    Stage& stage = stages_[index];
    const SideUsage& inputs = usages_[index].inputs;
    std::vector<Instruction*> varyings =
        blame(stage.shader, [&] { return unpackInputs(stage.entry, link, target_); });
    if (inputs.distanceCount() > 0 || !stage.is(spv::ExecutionModelFragment)) {
      stage.note(kDistancesPass, "reads " + describe(inputs) + " from " + describe(link));
    }
    return varyings;
  }

  // Built-in blocks must match member by member, so both sides change or neither does.
  void linkStages(size_t producer, size_t consumer) {
    const StageUsage& reader = usages_[consumer];
    if (usages_[producer].outputs.distanceCount() + reader.inputs.distanceCount() == 0) return;
    const Link link = plan(producer, &reader, Test::None);
    pack(producer, link);
    unpack(consumer, link);
  }

  void linkToRasterizer(size_t last) {
    const bool tests =
        raster_.mayRasterize && (hasFragmentStage() || !showsClipped()) && mayRemoveAnything(last);
    if (tests && !hasFragmentStage()) addFragmentStage(stages_[last].shader.name);
    const StageUsage* fragment = hasFragmentStage() ? &usages_.back() : nullptr;

    const Link link = plan(last, fragment, tests ? chooseTest(*fragment, raster_) : Test::None);
    if (usages_[last].outputs.distanceCount() > 0) pack(last, link);
    if (!fragment || (!tests && fragment->inputs.distanceCount() == 0)) return;
    const std::vector<Instruction*> varyings = unpack(last + 1, link);
    if (!tests) return;
    Stage& stage = stages_.back();
    if (showsClipped()) {
      blame(stage.shader, [&] { tintClipped(stage.entry, link, varyings, target_, tint_); });
      return stage.note(kTreatmentNames[kShowClipped]);
    }
    noteRasterLimits(stages_[last].shader.name);
    blame(stage.shader, [&] { addTest(stage, link, varyings); });
  }

  // A discard costs a tiling GPU its early depth test, so it is worth proving needless.
  bool mayRemoveAnything(size_t last) {
    SideUsage& outputs = usages_[last].outputs;
    auto anyNegative = [&] {
      return (outputs.arrays[kClip].mayBeNegative | outputs.arrays[kCull].mayBeNegative) != 0;
    };
    if (!anyNegative()) return false;
    // Code that defeats the analysis is simply tested.
    (void)attempt([&] {
      refineSigns(stages_[last].scratchCopy().entry, outputs);
      return true;
    });
    return anyNegative();
  }

  void addFragmentStage(const std::string& producer) {
    auto module = std::make_unique<Module>();
    const EntryPoint entry = addEmptyFragmentShader(*module, raster_.alphaToCoverage != false);
    const Shader shader{.stage = entry.stage(), .name = "fragment shader for " + producer};
    stages_.push_back({shader, std::move(module), entry, {}, {}, stages_[0].keepsIr});
    stages_.back().note(kDistancesPass, "added");
    analyze(stages_.back());
  }

  Primitive rasterizedPrimitive() const {
    std::optional<Primitive> tessellated;
    for (const StageUsage& usage : usages_) {
      const std::optional<Primitive> made = usage.outputPrimitive;
      if (!made) continue;
      if (usage.stage == spv::ExecutionModelGeometry) return *made;
      // Point mode in either tessellation shader overrides the other's domain.
      if (tessellated != Primitive::Points) tessellated = made;
    }
    return tessellated.value_or(raster_.primitive);
  }

  void noteRasterLimits(const std::string& shader) {
    if (rasterizedPrimitive() == Primitive::Triangles && raster_.fillsPolygons != true) {
      inexact_.push_back(
          {shader, std::string(raster_.fillsPolygons ? "the" : "a draw's dynamic") +
                       " polygon mode is line or point: the edges and corners that a cut makes are "
                       "missing, and so are edges between two negative cull distances"});
    }
    if (raster_.mayCoverLoosely) {
      inexact_.push_back({shader,
                          "shading is coarse or rasterization conservative: the cut is "
                          "made to the nearest fragment"});
    }
  }

  void addTest(Stage& fragment, const Link& link, const std::vector<Instruction*>& varyings) {
    std::string reason = deferEarlyTests(fragment.entry, raster_.alphaToCoverage);
    if (!reason.empty()) inexact_.push_back({fragment.shader.name, std::move(reason)});
    const CoverageMethod method =
        chooseCoverageMethod(link, rasterizedPrimitive(), raster_.samples, target_);
    testDistances(fragment.entry, link, varyings, method, raster_.samples.value_or(1), target_);
    fragment.note(kDistancesPass, "tests " + describe(link) + " per " +
                                      (method == CoverageMethod::Centre ? "pixel" : "sample"));
  }

  void dropCapabilities(Stage& stage) const {
    const bool dropped = dropEmulatedCapabilities(*stage.module, target_);
    if (dropped && stage.changes.empty()) stage.note(kDistancesPass, "drops an unused capability");
  }

  std::vector<Stage>& stages_;
  const RasterState& raster_;
  const Target& target_;
  const Colour& tint_;
  std::vector<StageUsage> usages_;  // One for each stage.
  std::vector<Inexact> inexact_;
};

}  // namespace

std::vector<Inexact> lowerDistances(std::vector<Stage>& stages, const RasterState& raster,
                                    const Target& target, const Colour& tint) {
  if (!target.emulate[kClip] && !target.emulate[kCull]) return {};
  return DistanceLowering(stages, raster, target, tint).run();
}

}  // namespace underpass::passes
