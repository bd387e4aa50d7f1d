#include "passes/prepass/prepass.h"

#include <algorithm>

#include "passes/distances/usage.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/load_stage.h"
#include "passes/prepass/capture.h"
#include "passes/prepass/descriptor_use.h"
#include "passes/prepass/invariance.h"
#include "passes/prepass/raster_shader.h"
#include "passes/prepass/stage_kernels.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

bool reads(const Stage* stage, spv::BuiltIn builtIn) {
  if (!stage) return false;
  const Interface interface(stage->entry);
  return interface.input(builtIn) && interface.input(builtIn)->read;
}

using Filter = std::function<bool(const InterfaceItem&)>;

void addPlaces(Layout& layout, const Stage& stage, const Filter& isWanted) {
  blame(stage.shader, [&] {
    const Interface interface(stage.entry);
    for (const InterfaceItem& item : interface.items()) {
      if (!isWanted(item)) continue;
      if (const std::optional<Place> place = placeOf(*stage.module, item)) layout.add(*place);
    }
  });
}

// What the consumer reads, and the rest of each output that it reads a part of.
Layout link(const Stage& producer, const Stage* consumer) {
  Layout read;
  if (consumer) addPlaces(read, *consumer, [](auto& item) { return !item.isOutput && item.read; });
  Layout layout = read;
  addPlaces(layout, producer, [&](const InterfaceItem& item) {
    return item.written && read.touches(placeOf(*producer.module, item).value_or(Place{}));
  });
  return layout;
}

class PrepassBuilder {
 public:
  PrepassBuilder(std::vector<Stage>& stages, const PipelineState& state, const Target& target)
      : stages_(stages),
        state_(state),
        target_(target),
        control_(find(spv::ExecutionModelTessellationControl)),
        evaluation_(find(spv::ExecutionModelTessellationEvaluation)),
        geometry_(find(spv::ExecutionModelGeometry)),
        fragment_(find(spv::ExecutionModelFragment)),
        last_(stages[stages.size() - (fragment_ ? 2 : 1)]) {}

  bool isNeeded() const {
    if (!stages_[0].is(spv::ExecutionModelVertex)) return false;
    return state_.runsInCompute || state_.clipsGeometry ||
           std::ranges::any_of(
               stages_, [&](auto& stage) { return isEmulated(stage.shader.stage, target_); }) ||
           (fragment_ && declaresEmulatedStage(*fragment_->module, target_) &&
            reads(fragment_, spv::BuiltInPrimitiveId));
  }

  PrepassPlan run() {
    if (!control_ != !evaluation_) malformed("the pipeline has only one tessellation shader");
    plan_.keepsDrawsApart = std::ranges::any_of(stages_, [](const Stage& stage) {
      return blame(stage.shader, [&] { return choosesDescriptorsByDraw(stage.entry); });
    });
    for (const Stage* stage = stages_.data(); stage <= &last_; ++stage) {
      blame(stage->shader, [&] {
        // It describes the entry point as one, and SwiftShader crashes when that is called.
        removeDebugInfo(*stage->module);
        keepInvariance(stage->entry);
      });
      if (state_.raster.isMultiview && reads(stage, spv::BuiltInViewIndex)) {
        unsupported("ViewIndex cannot be read in compute, in " + stage->shader.name);
      }
    }
    if (control_) blame(control_->shader, [&] { storeInitializers(control_->entry); });
    Stage raster = last_.scratchCopy();
    raster.shader = stages_[0].shader;
    raster.shader.name = "raster shader for " + last_.shader.name;
    raster.keepsIr = last_.keepsIr;

    RasterRequest request = planRaster();
    convertStages(request.layout);
    Program& program = plan_.program;
    request.slots = program.slots[kClipped] =
        program.flags & kClips ? std::max(request.layout.size(), 1U) : program.slots[program.last];
    program.corners[kClipped] = program.corners[program.last];
    request.makesPoints = program.corners[kClipped] == 1;
    request.mayDrawCorners = state_.raster.fillsPolygons != true;
    plan_.sortsLayers =
        blame(last_.shader, [&] { return makeRasterShader(raster, fragment_, request, target_); });
    stages_.erase(stages_.begin() + 1, stages_.end() - (fragment_ ? 1 : 0));
    stages_[0] = std::move(raster);
    return std::move(plan_);
  }

 private:
  Stage* find(spv::ExecutionModel model) const {
    const auto found = std::ranges::find_if(stages_, [&](auto& stage) { return stage.is(model); });
    return found == stages_.end() ? nullptr : &*found;
  }

  RasterRequest planRaster() {
    RasterRequest request{.layout = link(last_, fragment_),
                          .isClipped = state_.clipsGeometry,
                          .rasterizes = state_.raster.mayRasterize};
    Layout& layout = request.layout;
    addPlaces(layout, last_, [&](const InterfaceItem& item) {
      return (item.builtIn && item.written) || isCaptured(last_.entry, item);
    });
    const Interface interface(last_.entry);
    const InterfaceItem* id = interface.output(spv::BuiltInPrimitiveId);
    needsId_ = !geometry_ && reads(fragment_, spv::BuiltInPrimitiveId);
    request.hasPrimitiveId = needsId_ || (id && id->written);
    if (needsId_) layout.add(kPrimitiveIdPlace);
    const InterfaceItem* clip = interface.output(spv::BuiltInClipDistance);
    request.hidesEdges =
        request.isClipped && clip && clip->written && state_.raster.fillsPolygons != true;
    plan_.hidesEdges = request.hidesEdges;
    if (request.hidesEdges) layout.add({kEdgesKey});
    if (request.isClipped) layout.add({kPositionKey});
    plan_.captures = blame(last_.shader, [&] { return capturesOf(last_.entry, layout); });
    // Primitives that share vertices cannot have ids of their own.
    if (request.isClipped || (needsId_ && !evaluation_)) {
      blame(last_.shader, [&] { planClipping(interface, request); });
    }
    return request;
  }

  void planClipping(const Interface& outputs, const RasterRequest& request) {
    const Layout& layout = request.layout;
    Program& program = plan_.program;
    program.flags |= kClips;
    program.position = layout.wordOf({kPositionKey});
    program.clipDistances = layout.wordOf({kClipKey});
    program.cullDistances = layout.wordOf({kCullKey});
    program.primitiveId = needsId_ && !evaluation_ ? layout.wordOf(kPrimitiveIdPlace) : kNone;
    program.hiddenEdges = request.hidesEdges ? layout.wordOf({kEdgesKey}) : kNone;
    plan_.blends.resize(std::max(layout.size(), 1U));
    for (const InterfaceItem& item : outputs.items()) {
      if (!item.written || !item.builtIn) continue;
      blend(*last_.module, item, layout);
      if (!request.isClipped || !item.type->is(spv::OpTypeArray)) continue;
      (item.builtIn == spv::BuiltInClipDistance ? program.clipCount : program.cullCount) =
          elementCount(*last_.module, item.type);
    }
    if (!fragment_) return;
    const Interface inputs(fragment_->entry);
    for (const InterfaceItem& item : inputs.items()) {
      if (!item.isOutput && item.read && !item.builtIn) blend(*fragment_->module, item, layout);
    }
  }

  void blend(Module& module, const InterfaceItem& item, const Layout& layout) {
    for (const Leaf& leaf : leavesOf(module, item)) {
      if (leaf.isFlat || !scalarType(leaf.type)->is(spv::OpTypeFloat)) continue;
      for (Word i = leaf.component; i < std::min(leaf.component + leaf.words(), 4U); ++i) {
        plan_.blends.at(layout.slotOf(leaf.key)) |= (leaf.isLinear ? kLinear : kSmooth) << 2 * i;
      }
    }
  }

  PatchLayouts planPatches(const Layout& outputs) const {
    PatchLayouts layouts{.inputs = link(stages_[0], control_), .outputs = outputs};
    layouts.patch.add({kOuterLevelsKey, 0, 2});
    for (const bool perVertex : {false, true}) {
      Layout& layout = perVertex ? layouts.vertices : layouts.patch;
      for (const Stage* stage : {control_, evaluation_}) {
        addPlaces(layout, *stage, [&](const InterfaceItem& item) {
          return item.isOutput == (stage == control_) && item.perVertex == perVertex &&
                 (item.read || item.written);
        });
      }
    }
    return layouts;
  }

  void convertStages(const Layout& rasterized) {
    Program& program = plan_.program;
    program.vertexStreams = 1;
    program.corners[kAssembled] = static_cast<uint>(state_.raster.primitive) + 1;
    const Layout beforeGeometry = geometry_ ? link(*(geometry_ - 1), geometry_) : rasterized;
    const PatchLayouts patches = control_ ? planPatches(beforeGeometry) : PatchLayouts{};
    plan_.attributes = blame(stages_[0].shader, [&] {
      return convertVertexStage(stages_[0], control_ ? patches.inputs : beforeGeometry, program);
    });
    if (control_) convertTessellationStages(*control_, *evaluation_, patches, needsId_, program);
    if (geometry_) {
      blame(geometry_->shader,
            [&] { convertGeometryStage(*geometry_, beforeGeometry, rasterized, program); });
    }
    for (const Stage* stage = stages_.data(); stage <= &last_; ++stage) {
      plan_.kernels.push_back({resultOf(*stage).value(), usedSets(stage->entry)});
    }
  }

  std::vector<Stage>& stages_;
  const PipelineState& state_;
  const Target& target_;
  Stage* control_;
  Stage* evaluation_;
  Stage* geometry_;
  Stage* fragment_;
  Stage& last_;
  bool needsId_ = false;  // The fragment shader reads it, and no geometry shader gives it.
  PrepassPlan plan_;
};

// A library's stages only hold a place until it is linked.
void dropEmulatedPlaceholders(std::vector<Stage>& stages, const Target& target) {
  if (std::ranges::none_of(stages,
                           [&](auto& stage) { return isEmulated(stage.shader.stage, target); })) {
    return;
  }
  std::erase_if(stages, [](const Stage& stage) {
    return !stage.is(spv::ExecutionModelVertex) && !stage.is(spv::ExecutionModelFragment);
  });
}

void spellOutInvariance(std::vector<Stage>& stages) {
  for (Stage& stage : stages) {
    if (stage.shader.stage < spv::ExecutionModelFragment &&
        blame(stage.shader, [&] { return keepInvariance(stage.entry); })) {
      stage.note(kStreamsPass, "computes its invariant outputs as a kernel would");
    }
  }
}

bool isAskedFor(const Shader& shader, const PipelineState& state, const Target& target) {
  return state.runsInCompute || state.clipsGeometry || isEmulated(shader.stage, target);
}

bool isNeededBy(Module& module, const Parameters&, const Target& target) {
  return declaresEmulatedStage(module, target) || mustSpellOutInvariance(module, target);
}

void adopt(PrepassPlan plan, Pipeline& pipeline) {
  pipeline.state.raster.primitive = plan.primitive();
  if (pipeline.state.clipsGeometry) pipeline.state.raster.fillsPolygons = true;
  if (plan.hidesEdges) pipeline.target.emulated.push_back(kCullDistanceFeature);
  pipeline.prepassPlan = std::move(plan);
}

void run(Pipeline& pipeline) {
  std::vector<Stage>& stages = pipeline.stages;
  const Target& target = pipeline.target;
  if (!target.holdsPasses) return;
  if (stages[0].shader.isPlaceholder) {
    dropEmulatedPlaceholders(stages, target);
  } else if (!stages[0].is(spv::ExecutionModelFragment)) {
    PrepassBuilder builder(stages, pipeline.state, target);
    if (builder.isNeeded()) {
      adopt(builder.run(), pipeline);
    } else if (target.spellsOutInvariance) {
      spellOutInvariance(stages);
    }
  }
  for (Stage& stage : stages) blame(stage.shader, [&] { dropStageCapabilities(stage, target); });
}

}  // namespace

Pass prepassPass() {
  return {.name = kStreamsPass,
          .isAskedFor = isAskedFor,
          .isNeededBy = isNeededBy,
          .runOnPipeline = run};
}

}  // namespace underpass::passes::prepass
