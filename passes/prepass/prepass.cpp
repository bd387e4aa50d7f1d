#include "passes/prepass/prepass.h"

#include <algorithm>

#include "ir/geometry.h"
#include "passes/distances/usage.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/load_stage.h"
#include "passes/prepass/capture.h"
#include "passes/prepass/descriptor_use.h"
#include "passes/prepass/emits.h"
#include "passes/prepass/fuse.h"
#include "passes/prepass/invariance.h"
#include "passes/prepass/raster_shader.h"
#include "passes/prepass/single_corner.h"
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
  explicit PrepassBuilder(Pipeline& pipeline)
      : stages_(pipeline.stages),
        state_(pipeline.state),
        target_(pipeline.target),
        formats_(state_.fetch.formats),
        control_(find(spv::ExecutionModelTessellationControl)),
        evaluation_(find(spv::ExecutionModelTessellationEvaluation)),
        geometry_(find(spv::ExecutionModelGeometry)),
        fragment_(find(spv::ExecutionModelFragment)),
        last_(stages_[stages_.size() - (fragment_ ? 2 : 1)]) {
    // Per-draw values take the place of attributes that the shader does not read.
    const DrawInputs& own = pipeline.drawInputs;
    std::erase_if(formats_, [&](const VertexFormat& it) {
      return it.location == own.basesLocation || it.location == own.valuesLocation;
    });
  }

  bool isNeeded() const {
    if (!stages_[0].is(spv::ExecutionModelVertex)) return false;
    return state_.fetchesVertices || state_.clipsGeometry ||
           std::ranges::any_of(
               stages_, [&](auto& stage) { return isEmulated(stage.shader.stage, target_); }) ||
           (fragment_ && declaresEmulatedStage(*fragment_->module, target_) &&
            reads(fragment_, spv::BuiltInPrimitiveId));
  }

  PrepassPlan run() {
    if (!control_ != !evaluation_) malformed("the pipeline has only one tessellation shader");
    for (const Stage* stage = stages_.data(); stage <= &last_; ++stage) {
      blame(stage->shader, [&] {
        // It describes the entry point as one, and SwiftShader crashes when that is called.
        removeDebugInfo(*stage->module);
        keepInvariance(stage->entry);
      });
    }
    if (control_) blame(control_->shader, [&] { storeInitializers(control_->entry); });
    Stage raster = last_.scratchCopy();
    raster.shader = stages_[0].shader;
    raster.shader.name = "raster shader for " + last_.shader.name;
    raster.keepsIr = last_.keepsIr;

    RasterRequest request = planRaster();
    const Layout beforeGeometry = geometry_ ? link(*(geometry_ - 1), geometry_) : request.layout;
    const PatchLayouts patches = control_ ? planPatches(beforeGeometry) : PatchLayouts{};
    planStreams(control_ ? patches.inputs : beforeGeometry, beforeGeometry, request.layout);
    plan_.readsInputAttachments = fragment_ && readsInputAttachments(fragment_->entry);
    const FusedStages fused{
        stages_[0],
        geometry_,
        beforeGeometry,
        request.layout,
        needsId_,
        geometry_ && plan_.assembled.corners > 1 && emitsFromSingleCorners(geometry_->entry)};
    if (blame(last_.shader, [&] { return canFuse(fused, plan_, state_, target_); })) {
      request.source = [&](Builder& b) { return runFused(b, fused, formats_, plan_); };
    } else {
      convertStages(patches, beforeGeometry, request.layout);
      request.source = storedVertices(plan_.last().slots, plan_.runsForEachView);
    }
    request.makesPoints = plan_.last().corners == 1;
    request.mayDrawCorners = state_.raster.fillsPolygons != true;
    plan_.sortsLayers =
        blame(last_.shader, [&] { return makeRasterShader(raster, fragment_, request, target_); });
    if (plan_.fused) adoptChanges(raster);
    raster.note(kStreamsPass, plan_.fused ? "runs all the stages before the rasterizer"
                                          : "hands on the stored vertices");
    stages_.erase(stages_.begin() + 1, stages_.end() - (fragment_ ? 1 : 0));
    stages_[0] = std::move(raster);
    return std::move(plan_);
  }

 private:
  Stage* find(spv::ExecutionModel model) const {
    const auto found = std::ranges::find_if(stages_, [&](auto& stage) { return stage.is(model); });
    return found == stages_.end() ? nullptr : &*found;
  }

  // What earlier passes did to the stages is now in the raster shader.
  void adoptChanges(Stage& raster) {
    for (const Stage* stage = stages_.data(); stage <= &last_; ++stage) {
      raster.changes.insert(raster.changes.end(), stage->changes.begin(), stage->changes.end());
    }
    if (!fragment_) return;
    plan_.fused.value().sets |=
        blame(fragment_->shader, [&] { return usedSets(fragment_->entry); });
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
    if (request.isClipped) blame(last_.shader, [&] { planClipping(interface, request); });
    return request;
  }

  void planClipping(const Interface& outputs, const RasterRequest& request) {
    const Layout& layout = request.layout;
    Clipping& clipping = plan_.clipping.emplace(
        Clipping{.position = layout.wordOf({kPositionKey}),
                 .clipDistances = layout.wordOf({kClipKey}),
                 .cullDistances = layout.wordOf({kCullKey}),
                 .hiddenEdges = request.hidesEdges ? layout.wordOf({kEdgesKey}) : kNone});
    plan_.blends.resize(std::max(layout.size(), 1U));
    for (const InterfaceItem& item : outputs.items()) {
      if (!item.written || !item.builtIn) continue;
      blend(*last_.module, item, layout);
      if (!item.type->is(spv::OpTypeArray)) continue;
      (item.builtIn == spv::BuiltInClipDistance ? clipping.clipCount : clipping.cullCount) =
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
    for (const bool perVertex : {false, true}) {
      Layout& layout = perVertex ? layouts.vertices : layouts.patch;
      for (const Stage* stage : {control_, evaluation_}) {
        addPlaces(layout, *stage, [&](const InterfaceItem& item) {
          const bool isLevel = item.builtIn == spv::BuiltInTessLevelOuter ||
                               item.builtIn == spv::BuiltInTessLevelInner;
          return item.isOutput == (stage == control_) && item.perVertex == perVertex &&
                 (item.read || item.written) && !isLevel;
        });
      }
    }
    return layouts;
  }

  void planStreams(const Layout& assembled, const Layout& beforeGeometry, const Layout& last) {
    plan_.assembled = {std::max(assembled.size(), 1U),
                       static_cast<uint>(state_.raster.primitive) + 1};
    if (control_) {
      plan_.tessellation =
          blame(control_->shader, [&] { return planTessellation(*control_, *evaluation_); });
      plan_.tessellation->output.slots = std::max(beforeGeometry.size(), 1U);
      plan_.assembled.corners = 0;
    }
    if (geometry_) {
      blame(geometry_->shader, [&] {
        const Word corners = geometryOf(geometry_->entry).verticesIn;
        if (!plan_.tessellation) plan_.assembled.corners = corners;
        if (plan_.last().corners != corners) {
          malformed("the geometry shader does not take the primitives that tessellation makes");
        }
        plan_.geometry = planGeometry(geometry_->entry);
        plan_.geometry->output.slots = std::max(last.size(), 1U);
      });
    }
    // The tessellator's lines are a list.
    plan_.joinsLines =
        state_.fetch.joinsLines && plan_.last().corners == 2 && (geometry_ || !control_);
  }

  void convertStages(const PatchLayouts& patches, const Layout& beforeGeometry,
                     const Layout& last) {
    for (const Stage* stage = stages_.data(); stage <= &last_; ++stage) {
      plan_.runsForEachView |= state_.raster.isMultiview && reads(stage, spv::BuiltInViewIndex);
      plan_.readsImages |= readsImages(stage->entry);
    }
    blame(stages_[0].shader, [&] {
      convertVertexStage(stages_[0], formats_, control_ ? patches.inputs : beforeGeometry,
                         needsId_ && !control_, plan_);
    });
    if (control_) convertTessellationStages(*control_, *evaluation_, patches, needsId_, plan_);
    if (geometry_) {
      blame(geometry_->shader,
            [&] { convertGeometryStage(*geometry_, beforeGeometry, last, plan_); });
    }
    for (const Stage* stage = stages_.data(); stage <= &last_; ++stage) {
      plan_.kernels.push_back({resultOf(*stage).value(), usedSets(stage->entry)});
    }
  }

  std::vector<Stage>& stages_;
  const PipelineState& state_;
  const Target& target_;
  std::vector<VertexFormat> formats_;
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
  return state.fetchesVertices || state.clipsGeometry || isEmulated(shader.stage, target);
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
    PrepassBuilder builder(pipeline);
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
