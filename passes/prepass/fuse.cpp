#include "passes/prepass/fuse.h"

#include "ir/link.h"
#include "passes/prepass/descriptor_use.h"
#include "passes/prepass/emits.h"
#include "passes/prepass/vertex_fetch.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

// Follows a geometry shader's strips, and keeps one corner of one of its primitives.
class CornerPicker {
 public:
  CornerPicker(DetachedStage& shader, const GeometryPlan& plan, const Memory& kept,
               const Layout& outputs)
      : primitive_(shader.module(), "underpass_wanted_primitive"),
        even_(shader.module(), "underpass_even_corner"),
        odd_(shader.module(), "underpass_odd_corner"),
        vertices_(shader.module(), "underpass_vertices"),
        length_(shader.module(), "underpass_strip_length"),
        before_(shader.module(), "underpass_primitives_before_strip"),
        primitives_(shader.module(), "underpass_primitives"),
        lastRead_(shader.module(), "underpass_last_corner_read"),
        source_(shader.module(), "underpass_source_corner") {
    auto emit = [&](Builder& b, Word) {
      b.ifThen(isWanted(b), [&] {
        shader.storeOutputs({kept, {b, 0U}, outputs});
        source_.set(lastRead_.get(b));
      });
      count(b, plan);
    };
    replaceEmits(shader.entry(), emit, [&](Builder& b, Word) {
      length_.set({b, 0U});
      before_.set(primitives_.get(b));
    });
  }

  // Every second triangle swaps the two corners that do not provoke, to keep its winding.
  void choose(Uint vertex, Word corners, Uint flags) const {
    const Uint corner = vertex % corners;
    primitive_.set(vertex / corners);
    even_.set(corner);
    if (corners < 3) return odd_.set(corner);
    const Uint order = corner.of(0x201).orElse(flags.has(kProvokesLast), corner.of(0x120));
    odd_.set((order >> corner * 4) & 3);
  }

  void noteRead(Uint corner) const { lastRead_.set(corner); }
  // The corner that was last read before the kept vertex.
  Uint source(Builder& b) const { return source_.get(b); }

  Instruction* wasEmitted(Builder& b) const {
    const Uint wanted = primitive_.get(b);
    return wanted.isBelow(primitives_.get(b));
  }

 private:
  // If the strip ends too soon for the primitive, a later strip's vertex takes this one's place.
  Instruction* isWanted(Builder& b) const {
    const Uint wanted = primitive_.get(b);
    const Uint before = before_.get(b);
    const Uint inStrip = wanted - before;
    const Uint even = even_.get(b);
    const Uint odd = odd_.get(b);
    const Uint place = inStrip + odd.orElse(inStrip.has(1), even);
    Instruction* isThere = place.is(length_.get(b));
    return b.apply(spv::OpLogicalAnd, isThere, before.isBelow(wanted + 1));
  }

  void count(Builder& b, const GeometryPlan& plan) const {
    const Uint length = length_.get(b) + 1;
    length_.set(length);
    Instruction* completes = Uint(b, plan.output.corners - 1).isBelow(length);
    if (!plan.hasProvenCount) {
      const Uint vertices = vertices_.get(b);
      vertices_.set(vertices + 1);
      completes = b.apply(spv::OpLogicalAnd, completes, vertices.isBelow({b, plan.maxVertices}));
    }
    const Uint primitives = primitives_.get(b);
    primitives_.set((primitives + 1).orElse(completes, primitives));
  }

  UintVariable primitive_, even_, odd_, vertices_, length_, before_, primitives_, lastRead_,
      source_;
};

class Fuser {
 public:
  Fuser(Builder& b, const FusedStages& stages, std::span<const VertexFormat> formats,
        PrepassPlan& plan)
      : b_(b),
        module_(b.module()),
        stages_(stages),
        plan_(plan),
        firstOwnId_(module_.header().bound),
        vertexEntry_(importEntryPoint(module_, stages.vertex.entry)),
        fetch_(vertexEntry_, formats),
        vertex_(vertexEntry_, nullptr, false) {
    initialized_ = initializedFrom(firstOwnId_);
    fetch_.attachTo(vertex_);
    plan.locations = fetch_.locations();
    for (Word i = 0; i < sizeof(Assembly) / 16; ++i) {
      draw_.push_back(loadAttribute(b, "underpass_assembly", kDrawLocation + i));
    }
    for (Word i = 0; i < plan.locations.size(); ++i) {
      sources_.push_back(loadAttribute(b, "underpass_source", kFirstSourceLocation + i));
    }
  }

  RasterVertex run() {
    const Word vertices = std::max(plan_.fused.value().vertices, 1U);
    const Uint number = loadBuiltIn(b_, spv::BuiltInVertexIndex);
    const Uint chunk = loadBuiltIn(b_, spv::BuiltInInstanceIndex);
    const Uint bits = assembly_[offsetof(Assembly, chunkBits)];
    const Uint primitives = assembly_[offsetof(Assembly, primitives)];
    const Uint instance = chunk >> bits;
    const Uint inChunk = ((primitives - 1) >> bits) + 1;
    const Uint first = (chunk - (instance << bits)) * inChunk;
    const Uint primitive = first + number / vertices;
    const Uint own = number % vertices;

    RasterVertex result{{module_, "underpass_vertex", stages_.outputs.size()},
                        {b_, 0U},
                        primitive.isBelow(primitives)};
    const Record kept{result.memory, result.slot, stages_.outputs};
    if (stages_.geometry) {
      Instruction* wasEmitted = runGeometry(primitive, instance, own, result.memory);
      result.isDrawn = b_.apply(spv::OpLogicalAnd, result.isDrawn, wasEmitted);
    } else {
      runVertex(primitive, own, instance, kept);
      if (stages_.givesId) kept.at(kPrimitiveIdPlace).store(primitive.value());
    }
    vertex_.dissolve(takesGeometryModes_ ? nullptr : b_.function());
    return result;
  }

 private:
  std::vector<Instruction*> initializedFrom(Word firstId) const {
    std::vector<Instruction*> variables;
    for (Instruction* it : module_.globals()) {
      if (it->id() >= firstId && it->is(spv::OpVariable) &&
          storageClass(it) == spv::StorageClassPrivate && it->size() > 1) {
        variables.push_back(it);
      }
    }
    return variables;
  }

  void initialize(std::span<Instruction* const> variables) {
    for (Instruction* variable : variables) b_.store(variable, variable->value(1));
  }

  void provideView(DetachedStage& shader) {
    shader.provide(b_, spv::BuiltInViewIndex, [&] {
      if (!view_) view_ = loadBuiltIn(b_, spv::BuiltInViewIndex).value();
      return view_;
    });
  }

  void runVertex(Uint primitive, Uint corner, Uint instance, const Record& target) {
    initialize(initialized_);
    provideView(vertex_);
    fetch_.run(
        assembly_, readOnly_, [&](Word i) { return sources_[i]; },
        assembly_.positionOf(primitive, corner, plan_.assembled.corners), instance);
    vertex_.storeOutputs(target);
  }

  Instruction* runGeometry(Uint primitive, Uint instance, Uint own, const Memory& kept) {
    const GeometryPlan& plan = plan_.geometry.value();
    const StreamShape input = plan_.assembled;
    const Word held = stages_.needsOneCorner ? 1 : input.corners;
    const Memory corners(module_, "underpass_corners", held * input.slots);
    auto runCorner = [&](Uint corner, Word place) {
      runVertex(primitive, corner, instance, {corners, {b_, place * input.slots}, stages_.between});
    };

    // An entry point has one block of push constants, and the layout may hide this one from it.
    Instruction* constants =
        addGlobalVariable(module_, "underpass_constants", spv::StorageClassPrivate,
                          vectorType(module_, uintType(module_), 2));
    constexpr size_t kAt = offsetof(Assembly, constants);
    b_.store(constants, b_.vector({assembly_[kAt].value(), assembly_[kAt + 4].value()}));
    const Word firstId = module_.header().bound;
    DetachedStage shader(
        importEntryPoint(module_, stages_.geometry->entry),
        [&](Builder& b) { return b.load(constants); }, false);
    const CornerPicker picker(shader, plan, kept, stages_.outputs);
    shader.redirect(false, [&](Builder& b, const Place& place, std::optional<Uint> vertex) {
      if (!vertex) malformed("a geometry shader's input is not an array");
      const Uint corner = vertex->atMost(input.corners - 1);
      if (!stages_.needsOneCorner)
        return Record{corners, corner * input.slots, stages_.between}.at(place);
      picker.noteRead(corner);
      return Record{corners, {b, 0U}, stages_.between}.at(place);
    });

    const Word each = std::max(plan.maxPrimitives * plan.output.corners, 1U);
    auto run = [&] {
      picker.choose(own % each, plan.output.corners, assembly_[offsetof(Assembly, flags)]);
      provideView(shader);
      shader.provide(b_, spv::BuiltInInvocationId, [&] { return (own / each).value(); });
      shader.provide(b_, spv::BuiltInPrimitiveId, [&] { return primitive.value(); });
      shader.runShader(b_);
    };
    if (stages_.needsOneCorner) {
      // This run only finds the corner, and the driver's compiler drops the rest of it.
      const std::vector<Instruction*> state = initializedFrom(firstId);
      run();
      runCorner(picker.source(b_), 0);
      initialize(state);
    } else {
      for (Word i = 0; i < input.corners; ++i) runCorner({b_, i}, i);
    }
    run();
    shader.dissolve(takesGeometryModes_ ? b_.function() : nullptr);
    return picker.wasEmitted(b_);
  }

  Builder& b_;
  Module& module_;
  const FusedStages& stages_;
  const PrepassPlan& plan_;
  const bool takesGeometryModes_ = stages_.geometry && computesWithFloats(stages_.geometry->entry);
  Word firstOwnId_;  // The vertex shader's globals have later ones.
  EntryPoint vertexEntry_;
  VertexFetch fetch_;
  DetachedStage vertex_;
  std::vector<Instruction*> initialized_;  // Each run of the vertex shader starts with them anew.
  std::vector<Instruction*> draw_;
  std::vector<Instruction*> sources_;
  Instruction* view_ = nullptr;
  const Memory readOnly_{module_, nullptr, false};
  const InputAssembly assembly_{readOnly_, [this](size_t offset) {
                                  return Uint(b_, b_.extract(draw_[offset / 16], offset / 4 % 4));
                                }};
};

}  // namespace

RasterVertex runFused(Builder& b, const FusedStages& stages, std::span<const VertexFormat> formats,
                      PrepassPlan& plan) {
  FusedPlan& fused = plan.fused.emplace(FusedPlan{plan.assembled.corners});
  if (const std::optional<GeometryPlan>& geometry = plan.geometry) {
    fused.vertices = geometry->invocations * geometry->maxPrimitives * geometry->output.corners;
    fused.readsConstants = !pushConstantsOf(stages.geometry->entry).empty();
    fused.geometrySets = usedSets(stages.geometry->entry);
  }
  fused.sets = fused.geometrySets | usedSets(stages.vertex.entry);
  return Fuser(b, stages, formats, plan).run();
}

}  // namespace underpass::passes::prepass
