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
#include "passes/prepass/native_stages.h"
#include "passes/prepass/raster_shader.h"
#include "passes/prepass/saved_outputs.h"
#include "passes/prepass/single_corner.h"
#include "passes/prepass/stage_kernels.h"
#include "passes/prepass/stores.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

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
    std::erase_if(formats_, [&](const VertexFormat& it) { return own.takes(it.location); });
  }

  bool isAskedFor() const {
    return state_.fetchesVertices || state_.clipsGeometry || outline() != Outline::None;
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
    request.makesPoints = plan_.primitive() == Primitive::Points;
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

  // Polygon modes leave points and lines alone.
  Outline outline() const {
    if (state_.outline == Outline::None || !state_.raster.mayRasterize) return Outline::None;
    const Word corners = blame(last_.shader, [&] {
      if (geometry_) return geometryOf(geometry_->entry).verticesPerPrimitive;
      if (control_ && evaluation_) return planTessellation(*control_, *evaluation_).output.corners;
      return static_cast<Word>(state_.raster.primitive) + 1;
    });
    return corners == 3 ? state_.outline : Outline::None;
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
    plan_.outline = outline();
    const bool isOutlined = plan_.outline != Outline::None;
    RasterRequest request{.layout = link(last_, fragment_),
                          .isClipped = state_.clipsGeometry || isOutlined,
                          .hasFacing = isOutlined,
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
    request.hidesEdges = request.isClipped && !isOutlined && clip && clip->written &&
                         state_.raster.fillsPolygons != true;
    plan_.hidesEdges = request.hidesEdges;
    if (request.hidesEdges || isOutlined) layout.add({kEdgesKey});
    if (request.isClipped) layout.add({kPositionKey});
    planSorting(interface, request);
    plan_.captures = blame(last_.shader, [&] { return capturesOf(last_.entry, layout); });
    if (state_.savesVertices) {
      plan_.savedOutputs = blame(last_.shader, [&] { return savedOutputsOf(last_.entry, layout); });
    }
    if (request.isClipped) blame(last_.shader, [&] { planClipping(interface, request); });
    return request;
  }

  void planSorting(const Interface& outputs, RasterRequest& request) {
    auto wordOf = [&](spv::BuiltIn builtIn, const Place& place) {
      const InterfaceItem* item = outputs.output(builtIn);
      return item && item->written ? request.layout.wordOf(place) : kNone;
    };
    const SortKeys keys{.viewport = wordOf(spv::BuiltInViewportIndex, kViewportPlace),
                        .layer = wordOf(spv::BuiltInLayer, kLayerPlace),
                        .facing = request.hasFacing ? request.layout.wordOf(kFacingPlace) : kNone};
    request.setsViewports =
        request.rasterizes &&
        (request.hasFacing || (keys.viewport != kNone && !target_.writesViewports));
    if (request.setsViewports) plan_.sortKeys = keys;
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
    PatchLayouts layouts{.inputs = link(stages_[0], control_),
                         .outputs = outputs,
                         .inputVertices = state_.fetch.patchVertices
                                              ? state_.fetch.patchVertices
                                              : state_.controlPoints.vertices};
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
    plan_.joinsLines = state_.fetch.joinsLines && plan_.primitive() == Primitive::Lines &&
                       (geometry_ || !control_ || plan_.outline == Outline::Edges);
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

void spellOutInvariance(Pipeline& pipeline) {
  for (Stage& stage : pipeline.stages) {
    if (stage.shader.stage < spv::ExecutionModelFragment &&
        blame(stage.shader, [&] { return keepInvariance(stage.entry); })) {
      stage.note(kStreamsPass, "computes its invariant outputs as a kernel would");
      pipeline.causes.insert(pipeline.causes.end(),
                             {kGeometryShaderFeature, kTessellationShaderFeature});
    }
  }
}

void markPureStages(Pipeline& pipeline) {
  for (Stage& stage : pipeline.stages) {
    if (stage.shader.stage >= spv::ExecutionModelFragment) continue;
    if (stores(stage.entry)) {
      pipeline.causes.push_back(kVertexStoresFeature);
    } else if (markReadOnly(*stage.module)) {
      pipeline.causes.push_back(kVertexStoresFeature);
      stage.note(kStreamsPass, "declares that it stores nothing");
    }
  }
}

bool isAskedFor(const Shader& shader, const PipelineState& state, const Target& target) {
  return state.fetchesVertices || state.clipsGeometry || state.outline != Outline::None ||
         isEmulated(shader.stage, target);
}

bool isNeededBy(Module& module, const Parameters&, const Target& target) {
  // With the driver's own extension, that needs no capability of an emulated feature.
  const bool mayChooseViewport = target.emulates(kMultiViewportFeature) &&
                                 module.hasCapability(spv::CapabilityShaderViewportIndexLayerEXT);
  return !declaredFeatures(module, target).empty() || mustSpellOutInvariance(module, target) ||
         mayChooseViewport ||
         (target.emulates(kVertexStoresFeature) && mayStoreBeforeRasterizer(module));
}

void adopt(PrepassPlan plan, Pipeline& pipeline) {
  RasterState& raster = pipeline.state.raster;
  raster.primitive = plan.primitive();
  raster.hasAppliedDistances = plan.outline != Outline::None;
  if (pipeline.state.clipsGeometry) raster.fillsPolygons = true;
  if (raster.hasAppliedDistances) pipeline.causes.push_back(kFillModeFeature);
  // The driver would cull each edge by itself.
  if (plan.hidesEdges || raster.hasAppliedDistances) {
    pipeline.target.emulated.push_back(kCullDistanceFeature);
  }
  pipeline.prepassPlan = std::move(plan);
}

void run(Pipeline& pipeline) {
  std::vector<Stage>& stages = pipeline.stages;
  const Target& target = pipeline.target;
  if (!target.holdsPasses) return;
  for (const Stage& stage : stages) {
    std::ranges::copy(declaredFeatures(*stage.module, target), std::back_inserter(pipeline.causes));
  }
  if (target.emulates(kVertexStoresFeature)) markPureStages(pipeline);
  if (stages[0].shader.isPlaceholder) {
    dropEmulatedPlaceholders(stages, target);
  } else if (!stages[0].is(spv::ExecutionModelFragment)) {
    PrepassBuilder builder(pipeline);
    if (stages[0].is(spv::ExecutionModelVertex) &&
        (builder.isAskedFor() || usesWhatDriverLacks(pipeline))) {
      adopt(builder.run(), pipeline);
    } else if (target.spellsOutInvariance) {
      spellOutInvariance(pipeline);
    }
  }
  fitToDriver(pipeline);
}

}  // namespace

Pass prepassPass() {
  return {.name = kStreamsPass,
          .isAskedFor = isAskedFor,
          .isNeededBy = isNeededBy,
          .runOnPipeline = run};
}

}  // namespace underpass::passes::prepass
