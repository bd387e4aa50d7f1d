#include "passes/prepass/raster_shader.h"

#include <algorithm>
#include <map>

#include "passes/distances/sign_analysis.h"
#include "passes/distances/usage.h"
#include "passes/edit/detach.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/interface_vectors.h"
#include "passes/edit/locations.h"
#include "passes/edit/replace_input.h"
#include "passes/optimize/dead_code.h"
#include "passes/prepass/capabilities.h"
#include "passes/prepass/capture.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

Instruction* addVarying(Module& module, std::string_view name, spv::StorageClass storage,
                        Instruction* type, Word location) {
  Instruction* variable = addGlobalVariable(module, name, storage, type);
  decorate(module, variable, {spv::DecorationLocation, location});
  return variable;
}

class RasterBuilder {
 public:
  RasterBuilder(Stage& raster, Stage* fragment, const RasterRequest& request, const Target& target)
      : raster_(raster),
        module_(*raster.module),
        fragment_(fragment),
        request_(request),
        target_(target),
        b_(Builder::inNewFunction(module_, "underpass_raster", voidType(module_))) {
    if (fragment) read_ = Interface(fragment->entry).items();
    std::erase_if(read_, [](const InterfaceItem& item) { return item.isOutput; });
  }

  bool build() {
    keepOnlyVaryings();
    vertex_ = request_.source(b_);
    dropGraphicsCapabilities(module_);
    const Interface interface(raster_.entry);
    for (const InterfaceItem& item : interface.items()) {
      const std::optional<Place> place = item.isOutput ? placeOf(module_, item) : std::nullopt;
      if (place && request_.layout.holds(*place)) {
        const Cursor cursor = at(*place);
        cursor.loadInto(pointerTo(b_, item, nullptr));
      }
    }
    const bool sortsLayers = writePosition();
    writeScalars();
    for (const DistanceKind kind : kDistanceKinds) writeDistances(kind);
    if (fragment_) feedFragmentShader(*fragment_);
    writePointSize();
    b_.returnValue();
    raster_.entry.completeInterfaceList();
    removeUnusedGlobals(module_);
    return sortsLayers;
  }

 private:
  bool isRead(spv::BuiltIn builtIn) const {
    return std::ranges::any_of(
        read_, [&](const InterfaceItem& item) { return item.builtIn == builtIn && item.read; });
  }

  bool isDeclaredByFragment(const InterfaceItem& output) const {
    return std::ranges::any_of(read_, [&](const InterfaceItem& input) {
      return input.location && output.location &&
             *input.location < *output.location + output.locationCount &&
             *output.location < *input.location + input.locationCount;
    });
  }

  // A block's initializer writes the distances even of a shader that lacks their capability.
  bool isIdleDistance(const InterfaceItem& item) const {
    const bool isClip = item.builtIn == spv::BuiltInClipDistance;
    if (!item.member || (!isClip && item.builtIn != spv::BuiltInCullDistance)) return false;
    return !module_.hasCapability(isClip ? spv::CapabilityClipDistance
                                         : spv::CapabilityCullDistance) &&
           !isRead(builtInOf(isClip ? kClip : kCull)) &&
           !mayHoldNegative(item.variable, {*item.member});
  }

  // Varyings keep their declarations, which match the fragment shader's. Built-ins are made anew.
  void keepOnlyVaryings() {
    const EntryPoint entry = raster_.entry;
    const std::vector<InterfaceItem> items = Interface(entry).items();
    std::vector<Instruction*> kept;
    for (const InterfaceItem& item : items) {
      if (item.builtIn && item.written && !isIdleDistance(item)) {
        const bool isArray = item.type->is(spv::OpTypeArray);
        written_[*item.builtIn] = isArray ? elementCount(module_, item.type) : 1;
      }
      if (item.isOutput && isDeclaredByFragment(item) && !std::ranges::count(kept, item.variable)) {
        kept.push_back(item.variable);
      }
    }
    undecorateCaptures(module_, items);
    std::vector<InterfaceItem> others = items;
    std::erase_if(others,
                  [&](const auto& item) { return std::ranges::count(kept, item.variable); });
    detach(module_, others);
    removeDecorations(entry.function());
    entry.declaration()->erase();
    raster_.entry = EntryPoint::add(module_, spv::ExecutionModelVertex, b_.function(),
                                    raster_.shader.entryPoint);
    raster_.entry.setInterfaceList(kept);
  }

  Cursor at(const Place& place) const {
    const RasterVertex& vertex = vertex_.value();
    return Record{vertex.memory, vertex.slot, request_.layout}.at(place);
  }
  Instruction* load(const Place& place, Instruction* type) const { return at(place).load(type); }

  bool has(spv::BuiltIn builtIn) const { return request_.rasterizes && written_.contains(builtIn); }

  void write(spv::BuiltIn builtIn, Instruction* value) {
    b_.store(addBuiltIn(module_, spv::StorageClassOutput, builtIn, value->type()), value);
  }

  // Where a vertex shader cannot choose the layer, the pass is drawn once for each, and what
  // belongs to the others is moved out of view.
  bool writePosition() {
    Instruction* type = vectorType(module_, floatType(module_), 4);
    Instruction* position =
        has(spv::BuiltInPosition) ? load({kPositionKey}, type) : nullConstant(module_, type);
    const bool sortsLayers = has(spv::BuiltInLayer) && !target_.writesLayers;
    auto hideUnless = [&](Instruction* isDrawn) {
      Instruction* far = floatConstant(module_, 4096);
      Instruction* away = b_.vector({far, far, far, floatConstant(module_, 1)});
      position = b_.select(b_.splat(isDrawn, 4), position, away);
    };
    if (Instruction* isDrawn = vertex_.value().isDrawn) hideUnless(isDrawn);
    if (sortsLayers) {
      Instruction* pass = loadAttribute(b_, "underpass_layer", kLayerLocation);
      const Uint own(b_, load(kLayerPlace, uintType(module_)));
      // Vulkan leaves a layer that does not exist open. Direct3D, and lavapipe, take the first.
      hideUnless(own.orElse(own.isBelow({b_, b_.extract(pass, 1)}), own.of(0))
                     .is({b_, b_.extract(pass, 0)}));
    }
    write(spv::BuiltInPosition, position);
    return sortsLayers;
  }

  void writeScalars() {
    if (has(spv::BuiltInPrimitiveShadingRateKHR)) {
      write(spv::BuiltInPrimitiveShadingRateKHR, load({kShadingRateKey}, intType(module_)));
    }
    const bool writesLayer = has(spv::BuiltInLayer) && target_.writesLayers;
    const bool writesViewport = has(spv::BuiltInViewportIndex) && !request_.setsViewports;
    if (writesLayer) write(spv::BuiltInLayer, load(kLayerPlace, intType(module_)));
    if (writesViewport) write(spv::BuiltInViewportIndex, load(kViewportPlace, intType(module_)));
    if (writesLayer || writesViewport) declareLayerOutput(module_);
  }

  // The default size counts against the limit, so polygons only get it where a component is left.
  void writePointSize() {
    if (has(spv::BuiltInPointSize)) {
      return write(spv::BuiltInPointSize, load(kPointSizePlace, floatType(module_)));
    }
    if (request_.makesPoints || (request_.mayDrawCorners && hasFreeComponent())) {
      write(spv::BuiltInPointSize, floatConstant(module_, 1));
    }
  }

  bool hasFreeComponent() {
    raster_.entry.completeInterfaceList();
    return occupancy(module_, Interface(raster_.entry), true).components() <
           target_.maxOutputComponents[spv::ExecutionModelVertex];
  }

  // An edge is hidden by a cull distance that is negative at both its ends.
  void writeDistances(DistanceKind kind) {
    const spv::BuiltIn builtIn = builtInOf(kind);
    Instruction* type = floatType(module_);
    Args values;
    if (has(builtIn) && (!request_.isClipped || isRead(builtIn))) {
      for (Word i = 0; i < written_.at(builtIn); ++i) {
        Instruction* value = load({(kind == kClip ? kClipKey : kCullKey) + i / 4, i % 4}, type);
        if (request_.isClipped && kind == kClip) {
          value = b_.glsl(GLSLstd450FMax, type, {value, floatConstant(module_, 0)});
        }
        values.emplace_back(value);
      }
    }
    if (kind == kCull && request_.hidesEdges) {
      values.insert(values.end(), {load({kEdgesKey, 0}, type), load({kEdgesKey, 1}, type)});
    }
    if (values.empty()) return;
    module_.addCapability(kind == kClip ? spv::CapabilityClipDistance
                                        : spv::CapabilityCullDistance);
    write(builtIn, b_.emit(spv::OpCompositeConstruct,
                           arrayType(module_, type, static_cast<Word>(values.size())), values));
  }

  void feedFragmentShader(Stage& fragment) {
    LocationAllocator locations(occupancy(module_, Interface(raster_.entry), true),
                                occupancy(*fragment.module, Interface(fragment.entry), false),
                                std::min(target_.maxOutputComponents[spv::ExecutionModelVertex],
                                         target_.maxInputComponents[spv::ExecutionModelFragment]));
    // They share a location.
    std::optional<Word> location;
    Word component = 0;
    auto feed = [&](spv::BuiltIn builtIn, const Place& place, bool isStored, const char* name) {
      if (!isRead(builtIn)) return;
      fragment.note(kStreamsPass, std::string("takes ") + name + " from the vertex shader");
      if (!isStored) return void(replaceWithConstant(fragment.entry, builtIn, 0));
      if (!location) location = locations.take();
      if (!location) unsupported(std::string("no location is free for the ") + name);
      auto declare = [&](Module& module, spv::StorageClass storage) {
        Instruction* variable = addVarying(module, std::string("underpass_") + name, storage,
                                           intType(module), *location);
        if (component > 0) decorate(module, variable, {spv::DecorationComponent, component});
        return variable;
      };
      b_.store(declare(module_, spv::StorageClassOutput), load(place, intType(module_)));
      replaceAtEntry(fragment.entry, builtIn, [&](Builder& b) {
        Instruction* input = declare(b.module(), spv::StorageClassInput);
        decorate(b.module(), input, {spv::DecorationFlat});
        Instruction* value = b.load(input);
        return builtIn == spv::BuiltInFrontFacing ? asUint(b, value).has(kNone) : value;
      });
      ++component;
    };
    feed(spv::BuiltInPrimitiveId, kPrimitiveIdPlace, request_.hasPrimitiveId, "PrimitiveId");
    if (!target_.writesLayers)
      feed(spv::BuiltInLayer, kLayerPlace, has(spv::BuiltInLayer), "Layer");
    if (request_.setsViewports) {
      feed(spv::BuiltInViewportIndex, kViewportPlace, has(spv::BuiltInViewportIndex),
           "ViewportIndex");
    }
    if (request_.hasFacing) feed(spv::BuiltInFrontFacing, kFacingPlace, true, "FrontFacing");
  }

  Stage& raster_;
  Module& module_;
  Stage* fragment_;
  const RasterRequest& request_;
  const Target& target_;
  Builder b_;
  std::optional<RasterVertex> vertex_;
  std::vector<InterfaceItem> read_;  // The fragment shader's inputs.
  std::map<Word, Word> written_;     // The lengths of built-in outputs.
};

}  // namespace

Instruction* loadAttribute(Builder& b, std::string_view name, Word location) {
  Module& module = b.module();
  return b.load(addVarying(module, name, spv::StorageClassInput,
                           vectorType(module, uintType(module), 4), location));
}

Uint loadBuiltIn(Builder& b, spv::BuiltIn which) {
  Module& module = b.module();
  if (which == spv::BuiltInViewIndex) {
    module.addCapability(spv::CapabilityMultiView);
    if (module.header().version < spirvVersion(1, 3)) module.addExtension("SPV_KHR_multiview");
  }
  return asUint(b, b.load(addBuiltIn(module, spv::StorageClassInput, which, intType(module))));
}

VertexSource storedVertices(Word slots, bool areOfOneView) {
  return [=](Builder& b) {
    Instruction* draw = loadAttribute(b, "underpass_draw", kDrawLocation);
    Instruction* address = b.vector({b.extract(draw, 0), b.extract(draw, 1)});
    // Some GPUs shade vertices that no primitive uses, so the index is kept in range.
    const Uint last(b, b.extract(draw, 2));
    RasterVertex vertex{Memory(b.module(), nullptr, false).at(address),
                        loadBuiltIn(b, spv::BuiltInVertexIndex).atMost(last) * slots};
    if (areOfOneView) {
      const Uint view(b, b.extract(draw, 3));
      vertex.isDrawn = loadBuiltIn(b, spv::BuiltInViewIndex).is(view);
    }
    return vertex;
  };
}

bool makeRasterShader(Stage& raster, Stage* fragment, const RasterRequest& request,
                      const Target& target) {
  return RasterBuilder(raster, fragment, request, target).build();
}

}  // namespace underpass::passes::prepass
