#include "passes/distances/lower_distances.h"

#include <algorithm>

#include "passes/distances/early_tests.h"
#include "passes/distances/pack_distances.h"
#include "passes/distances/test_distances.h"
#include "passes/edit/find_built_ins.h"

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

bool anyNegative(const SideUsage& outputs) {
  return (outputs.arrays[kClip].mayBeNegative | outputs.arrays[kCull].mayBeNegative) != 0;
}

class Planner {
 public:
  Planner(std::span<const Shader> shaders, std::span<const StageUsage> usages,
          const RasterState& raster, const Target& target)
      : shaders_(shaders), usages_(usages), raster_(raster), target_(target) {}

  DistancePlan run() {
    plan_.edits.resize(shaders_.size());
    const size_t last = lastBeforeRasterizer(shaders_);
    for (size_t i = 0; i < last; ++i) linkStages(i, i + 1);
    linkToRasterizer(last);
    return std::move(plan_);
  }

 private:
  Link link(size_t producer, const StageUsage* consumer, Test test) const {
    return blame(shaders_[producer],
                 [&] { return planLink(usages_[producer], consumer, test, target_); });
  }

  void pack(size_t index, const Link& link) {
    plan_.edits[index].outputs = {
        link, "writes " + describe(usages_[index].outputs) + " to " + describe(link)};
  }

  void unpack(size_t index, const StageUsage& usage, const Link& link) {
    const bool isNoted =
        usage.inputs.distanceCount() > 0 || usage.stage != spv::ExecutionModelFragment;
    plan_.edits[index].inputs = {
        link, isNoted ? "reads " + describe(usage.inputs) + " from " + describe(link) : ""};
  }

  // Built-in blocks must match member by member, so both sides change or neither does.
  void linkStages(size_t producer, size_t consumer) {
    const StageUsage& reader = usages_[consumer];
    if (usages_[producer].outputs.distanceCount() + reader.inputs.distanceCount() == 0) return;
    const Link between = link(producer, &reader, Test::None);
    pack(producer, between);
    unpack(consumer, reader, between);
  }

  void linkToRasterizer(size_t last) {
    const bool showsClipped = shaders_[0].treatments[kShowClipped];
    const StageUsage added{.stage = spv::ExecutionModelFragment};
    const StageUsage* fragment = last + 1 < usages_.size() ? &usages_.back() : nullptr;
    const bool tests =
        raster_.mayRasterize && (fragment || !showsClipped) && anyNegative(usages_[last].outputs);
    if (!fragment && tests) {
      if (raster_.isBoundIndirectly) {
        unsupported(
            "a pipeline that generated commands bind cannot gain the fragment shader that "
            "its distances need, in " +
            shaders_[last].name);
      }
      fragment = &added;
      plan_.edits.emplace_back();
    }

    const Link between =
        link(last, fragment, tests ? chooseTest(usages_[last], *fragment, raster_) : Test::None);
    if (usages_[last].outputs.distanceCount() > 0) pack(last, between);
    if (!fragment) return;
    DistanceEdits& edits = plan_.edits.back();
    edits.writesSampleMask = raster_.isBoundIndirectly && raster_.samples != 1U;
    if (tests || fragment->inputs.distanceCount() > 0) unpack(last + 1, *fragment, between);
    edits.tints = tests && showsClipped;
    if (!tests || showsClipped) return;
    noteRasterLimits(shaders_[last].name);
    if (raster_.movesSamples && raster_.samples != 1U && testsAny(between, kClip) &&
        !raster_.sampleShading && !fragment->shadesSamples) {
      plan_.inexact.push_back({shaders_[last].name,
                               "the application moves its samples: the cut is right, but the "
                               "fragment shader runs for each sample"});
    }
    edits.test = blame(shaders_.back(), [&] {
      return chooseCoverageMethod(between, rasterizedPrimitive(), raster_.samples, target_);
    });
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
      plan_.inexact.push_back(
          {shader, std::string(raster_.fillsPolygons ? "the" : "a draw's dynamic") +
                       " polygon mode is line or point: the edges and corners that a cut makes are "
                       "missing, and so are edges between two negative cull distances"});
    }
    if (raster_.mayCoverLoosely) {
      plan_.inexact.push_back({shader,
                               "shading is coarse or rasterization conservative: the cut is "
                               "made to the nearest fragment"});
    }
  }

  std::span<const Shader> shaders_;
  std::span<const StageUsage> usages_;
  const RasterState& raster_;
  const Target& target_;
  DistancePlan plan_;
};

void editFragmentStage(Stage& stage, const DistanceEdits& edits,
                       const std::vector<Instruction*>& varyings, const RasterState& raster,
                       const Target& target, const Colour& tint, std::vector<Inexact>& inexact) {
  if (edits.tints) {
    tintClipped(stage.entry, edits.inputs->link, varyings, target, tint);
    stage.note(kTreatmentNames[kShowClipped]);
  }
  if (edits.test) {
    const Link& link = edits.inputs->link;
    std::string reason = deferEarlyTests(stage.entry, raster.alphaToCoverage);
    if (!reason.empty()) inexact.push_back({stage.shader.name, std::move(reason)});
    testDistances(stage.entry, link, varyings, *edits.test, raster.samples.value_or(1), target);
    const bool perPixel =
        edits.test == CoverageMethod::Centre && std::ranges::none_of(link, isTestedAtOwnSample);
    stage.note(kDistancesPass,
               "tests " + describe(link) + (perPixel ? " per pixel" : " per sample"));
  }
  if (edits.writesSampleMask && writeSampleMask(stage.entry)) {
    stage.note(kDistancesPass, "writes a sample mask, as others of its execution set may");
  }
}

// glslang declares both arrays in nearly every shader, so only an access counts.
bool replacesBuiltIn(const InterfaceItem& item, const Target& target) {
  return (item.read || item.written) && emulatedKind(item, target);
}

bool isNeededBy(Module& module, const Parameters&, const Target& target) {
  return declaresEmulatedCapability(module, target) ||
         !findBuiltIns(module, [&](auto& item) { return replacesBuiltIn(item, target); }).empty();
}

}  // namespace

Pass distancesPass() {
  return {.name = kDistancesPass,
          .isAskedFor = changesDistances,
          .isNeededBy = isNeededBy,
          .dropCapabilities = dropEmulatedCapabilities,
          .replacesBuiltIn = replacesBuiltIn};
}

bool changesDistances(const Shader& first, const PipelineState& state, const Target& target) {
  return (target.emulates(kClipDistanceFeature) || target.emulates(kCullDistanceFeature) ||
          state.raster.isBoundIndirectly) &&
         !first.isPlaceholder && first.stage != spv::ExecutionModelGLCompute &&
         first.stage != spv::ExecutionModelFragment;
}

size_t lastBeforeRasterizer(std::span<const Shader> shaders) {
  return shaders.size() - (shaders.back().stage == spv::ExecutionModelFragment ? 2 : 1);
}

StageUsage analyzeDistances(const Stage& stage, bool feedsRasterizer, const RasterState& raster,
                            const Target& target) {
  const Interface interface = blame(stage.shader, [&] { return Interface(stage.entry); });
  StageUsage usage =
      blame(stage.shader, [&] { return analyzeUsage(stage.entry, interface, target); });
  if (raster.hasAppliedDistances) {
    for (DistanceArray& array : usage.outputs.arrays) array.mayBeNegative = 0;
  }
  if (!feedsRasterizer || !raster.mayRasterize || !anyNegative(usage.outputs)) return usage;
  // A discard costs a tiling GPU its early depth test, so it is worth proving needless. Code that
  // defeats the analysis is simply tested.
  (void)attempt([&] {
    if (!settleSigns(stage.entry, interface, usage.outputs)) {
      refineSigns(stage.scratchCopy().entry, usage.outputs);
    }
    return true;
  });
  return usage;
}

DistancePlan planDistances(std::span<const Shader> shaders, std::span<const StageUsage> usages,
                           const RasterState& raster, const Target& target) {
  return Planner(shaders, usages, raster, target).run();
}

Stage addedFragmentStage(const Shader& producer, const RasterState& raster, bool keepsIr) {
  auto module = std::make_unique<Module>();
  const EntryPoint entry = addEmptyFragmentShader(*module, raster.alphaToCoverage != false);
  const Shader shader{.stage = entry.stage(), .name = "fragment shader for " + producer.name};
  Stage stage{shader, std::move(module), entry, {}, {}, keepsIr};
  stage.note(kDistancesPass, "added");
  return stage;
}

void applyDistances(Stage& stage, const DistanceEdits& edits, const RasterState& raster,
                    const Target& target, const Colour& tint, std::vector<Inexact>& inexact) {
  blame(stage.shader, [&] {
    std::vector<Instruction*> varyings;
    if (edits.inputs) {
      varyings = unpackInputs(stage.entry, edits.inputs->link, target);
      if (!edits.inputs->note.empty()) stage.note(kDistancesPass, edits.inputs->note);
    }
    if (edits.outputs) {
      packOutputs(stage.entry, edits.outputs->link, target);
      stage.note(kDistancesPass, edits.outputs->note);
    }
    editFragmentStage(stage, edits, varyings, raster, target, tint, inexact);
  });
  const bool dropped = dropEmulatedCapabilities(*stage.module, target);
  if (dropped && stage.changes.empty()) stage.note(kDistancesPass, "drops an unused capability");
}

}  // namespace underpass::passes
