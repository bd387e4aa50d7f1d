#include "passes/lower_pipeline.h"

#include <algorithm>

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"
#include "passes/distances/early_tests.h"
#include "passes/distances/pack_distances.h"
#include "passes/distances/test_distances.h"
#include "passes/optimize/dead_code.h"

namespace underpass::passes {
namespace {

using namespace ir;

struct Stage {
  Shader shader;
  std::unique_ptr<Module> module;
  EntryPoint entry;
  StageUsage usage;
  std::vector<std::string> changes;

  bool isFragment() const { return shader.stage == spv::ExecutionModelFragment; }
};

Stage load(const Shader& shader) {
  std::unique_ptr<Module> module = spirv::readOrFail(shader.code);
  const EntryPoint entry = findEntryPoint(*module, shader.stage, shader.entryPoint);
  isolateEntryPoint(entry);
  specialize(*module, shader.specialization);
  return {shader, std::move(module), entry};
}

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

class PipelineLowering {
 public:
  PipelineLowering(const RasterState& raster, const Target& target)
      : raster_(raster), target_(target) {}

  LoweredPipeline run(std::vector<Shader>& shaders) {
    std::ranges::sort(shaders, {}, &Shader::stage);
    stages_.reserve(shaders.size() + 1);
    for (const Shader& shader : shaders) {
      culprit_ = shader.name;
      stages_.push_back(load(shader));
      analyze(stages_.back());
    }
    for (size_t i = 0; i < stages_.size() && !stages_[i].isFragment(); ++i) {
      if (i + 1 < stages_.size() && !stages_[i + 1].isFragment()) {
        linkStages(stages_[i], stages_[i + 1]);
      } else {
        linkToRasterizer(stages_[i]);
      }
    }
    for (Stage& stage : stages_) finish(stage);
    return std::move(result_);
  }

  const std::string& culprit() const { return culprit_; }

 private:
  // Failures from here on are this stage's.
  const EntryPoint& workOn(const Stage& stage) {
    culprit_ = stage.shader.name;
    return stage.entry;
  }

  void analyze(Stage& stage) const {
    stage.usage = analyzeUsage(stage.entry, Interface(stage.entry), target_);
  }

  void pack(Stage& stage, const Link& link) {
    packOutputs(workOn(stage), link, target_);
    stage.changes.push_back("writes " + describe(stage.usage.outputs) + " to " + describe(link));
  }

  std::vector<Instruction*> unpack(Stage& stage, const Link& link) {
    if (stage.usage.inputs.distanceCount() > 0 || !stage.isFragment()) {
      stage.changes.push_back("reads " + describe(stage.usage.inputs) + " from " + describe(link));
    }
    return unpackInputs(workOn(stage), link, target_);
  }

  // Built-in blocks must match member by member, so both sides change or neither does.
  void linkStages(Stage& producer, Stage& consumer) {
    if (producer.usage.outputs.distanceCount() + consumer.usage.inputs.distanceCount() == 0) return;
    workOn(producer);
    const Link link = planLink(producer.usage, &consumer.usage, Test::None, target_);
    pack(producer, link);
    unpack(consumer, link);
  }

  void linkToRasterizer(Stage& last) {
    const bool tests = raster_.mayRasterize && mayRemoveAnything(last);
    if (tests && !stages_.back().isFragment()) addFragmentStage(last);
    Stage* fragment = stages_.back().isFragment() ? &stages_.back() : nullptr;

    workOn(last);
    const Test test = tests ? chooseTest(fragment->usage, raster_) : Test::None;
    const Link link = planLink(last.usage, fragment ? &fragment->usage : nullptr, test, target_);
    if (last.usage.outputs.distanceCount() > 0) pack(last, link);
    if (!fragment || (!tests && fragment->usage.inputs.distanceCount() == 0)) return;
    const std::vector<Instruction*> varyings = unpack(*fragment, link);
    if (tests) addTest(last, *fragment, link, varyings);
  }

  // A discard costs a tiling GPU its early depth test, so it is worth proving needless.
  static bool mayRemoveAnything(Stage& last) {
    SideUsage& outputs = last.usage.outputs;
    auto anyNegative = [&] {
      return (outputs.arrays[kClip].mayBeNegative | outputs.arrays[kCull].mayBeNegative) != 0;
    };
    if (!anyNegative()) return false;
    // Code that defeats the analysis is simply tested.
    (void)attempt([&] {
      refineSigns(load(last.shader).entry, outputs);
      return true;
    });
    return anyNegative();
  }

  void addFragmentStage(const Stage& last) {
    auto module = std::make_unique<Module>();
    const EntryPoint entry = addEmptyFragmentShader(*module, raster_.alphaToCoverage != false);
    const Shader shader{.stage = entry.stage(), .name = "fragment shader for " + last.shader.name};
    stages_.push_back({shader, std::move(module), entry, {}, {"added"}});
    analyze(stages_.back());
  }

  Primitive rasterizedPrimitive() const {
    std::optional<Primitive> tessellated;
    for (const Stage& stage : stages_) {
      const std::optional<Primitive> made = stage.usage.outputPrimitive;
      if (!made) continue;
      if (stage.shader.stage == spv::ExecutionModelGeometry) return *made;
      // Point mode in either tessellation shader overrides the other's domain.
      if (tessellated != Primitive::Points) tessellated = made;
    }
    return tessellated.value_or(raster_.primitive);
  }

  void addTest(const Stage& last, Stage& fragment, const Link& link,
               const std::vector<Instruction*>& varyings) {
    const EntryPoint& entry = workOn(fragment);
    const Primitive primitive = rasterizedPrimitive();
    if (primitive == Primitive::Triangles && raster_.fillsPolygons != true) {
      result_.inexact.push_back(
          {last.shader.name,
           std::string(raster_.fillsPolygons ? "the" : "a draw's dynamic") +
               " polygon mode is line or point: the edges and corners that a cut makes are "
               "missing, and so are edges between two negative cull distances"});
    }
    if (raster_.mayCoverLoosely) {
      result_.inexact.push_back({last.shader.name,
                                 "shading is coarse or rasterization conservative: the cut is "
                                 "made to the nearest fragment"});
    }
    if (std::string reason = deferEarlyTests(entry, raster_.alphaToCoverage); !reason.empty()) {
      result_.inexact.push_back({fragment.shader.name, std::move(reason)});
    }
    const CoverageMethod method = chooseCoverageMethod(link, primitive, raster_.samples, target_);
    testDistances(entry, link, varyings, method, raster_.samples.value_or(1), target_);
    fragment.changes.push_back("tests " + describe(link) + " per " +
                               (method == CoverageMethod::Centre ? "pixel" : "sample"));
  }

  void finish(Stage& stage) {
    const EntryPoint& entry = workOn(stage);
    const bool hadCapability = dropEmulatedCapabilities(*stage.module, target_);
    if (stage.changes.empty()) {
      if (!hadCapability) return;
      stage.changes.emplace_back("drops an unused capability");
    }
    entry.completeInterfaceList();
    removeUnusedGlobals(*stage.module);
#ifndef NDEBUG
    if (const std::optional<Error> fault = verify(*stage.module)) {
      if (stage.shader.code.empty() || !verify(*load(stage.shader).module)) {
        internalError(fault->message);
      }
    }
#endif

    std::string report = stage.shader.name;
    for (const std::string& change : stage.changes) {
      report += (&change == stage.changes.data() ? ": " : "; ") + change;
    }
    result_.shaders.push_back({stage.shader.stage, spirv::write(*stage.module), report});
  }

  const RasterState& raster_;
  const Target& target_;
  std::vector<Stage> stages_;
  std::string culprit_;
  LoweredPipeline result_;
};

}  // namespace

Result<LoweredPipeline> lowerPipeline(std::vector<Shader> shaders, const RasterState& raster,
                                      const Target& target) {
  PipelineLowering lowering(raster, target);
  Result<LoweredPipeline> result = attempt([&] { return lowering.run(shaders); });
  if (result) return result;
  return Error{result.error().kind, result.error().message + ", in " + lowering.culprit()};
}

}  // namespace underpass::passes
