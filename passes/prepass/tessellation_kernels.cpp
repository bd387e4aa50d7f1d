// A patch's record holds its own values, and then its vertices. Its levels lie apart, where the
// host reads them. The tessellator gives each new vertex a record that starts with its coordinates
// and its patch.

#include "passes/edit/insert_code.h"
#include "passes/prepass/stage_kernels.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr Word kMostPatchVertices = 128;

// Either shader may declare any of them.
std::optional<Word> modeOf(const Stage& control, const Stage& evaluation,
                           spv::ExecutionMode which) {
  const std::optional<Word> own = control.entry.mode(which);
  return own ? own : evaluation.entry.mode(which);
}

// Outputs are in a buffer now, so barriers must order that. Returns whether invocations wait.
bool convertBarriers(const EntryPoint& entry) {
  Module& module = entry.module();
  const Word visibility = usesVulkanMemoryModel(module) ? spv::MemorySemanticsMakeAvailableMask |
                                                              spv::MemorySemanticsMakeVisibleMask
                                                        : spv::MemorySemanticsMaskNone;
  bool waits = false;
  for (Instruction* barrier : entry.instructions()) {
    const bool isControl = barrier->is(spv::OpControlBarrier);
    if (!isControl && !barrier->is(spv::OpMemoryBarrier)) continue;
    if (isControl && indexValue(barrier->value(0)) == spv::ScopeSubgroup) continue;
    waits |= isControl;
    Operand& scope = barrier->operand(isControl ? 1 : 0);
    Operand& semantics = barrier->operand(isControl ? 2 : 1);
    const Word given = indexValue(scope.value()).value_or(spv::ScopeInvocation);
    if (given != spv::ScopeDevice && given != spv::ScopeQueueFamily) {
      scope.set(uintConstant(module, spv::ScopeWorkgroup));
    }
    semantics.set(uintConstant(module, spv::MemorySemanticsAcquireReleaseMask |
                                           spv::MemorySemanticsUniformMemoryMask |
                                           spv::MemorySemanticsImageMemoryMask | visibility));
  }
  return waits;
}

// Where a kernel finds the values of the patch that it works on.
class PatchRecords {
 public:
  PatchRecords(Kernel& kernel, const PatchLayouts& layouts, Word vertices, Word slots)
      : number(kernel.module(), "underpass_patch"),
        layouts_(layouts),
        vertices_(vertices),
        slots_(slots),
        patches_(kernel.memory(offsetof(StageJob, patches))),
        levels_(kernel.memory(offsetof(StageJob, levels))) {
    ofLevels_.add({kOuterLevelsKey, 0, 2});
  }

  Cursor operator()(Builder& b, const Place& place, std::optional<Uint> vertex) const {
    const Uint patch = number.get(b);
    if (ofLevels_.touches(place)) return Record{levels_, patch * 2, ofLevels_}.at(place);
    if (!vertex) return Record{patches_, patch * slots_, layouts_.patch}.at(place);
    const Uint first = patch * slots_ + layouts_.patch.size();
    const Uint own = first + vertex->atMost(vertices_ - 1) * layouts_.vertices.size();
    return Record{patches_, own, layouts_.vertices}.at(place);
  }

  const UintVariable number;

 private:
  const PatchLayouts& layouts_;
  Word vertices_;
  Word slots_;
  const Memory& patches_;
  const Memory& levels_;
  Layout ofLevels_;
};

void convertControl(Stage& stage, const PatchLayouts& layouts, Word vertices, Word inputSlots,
                    TessellationPlan& plan) {
  const bool waits = convertBarriers(stage.entry);
  plan.patchInvocations = waits ? 0 : vertices;
  Kernel kernel(stage, waits);
  DetachedStage& shader = kernel.shader();
  plan.needsPatchSize = shader.prefersCopiedInputs();
  const Memory& inputs = kernel.memory(offsetof(StageJob, source.records));
  const PatchRecords patch(kernel, layouts, vertices, plan.patchSlots);
  const UintVariable inputCount(kernel.module(), "underpass_patch_vertices");
  auto input = [&](Builder& b, const Place& place, std::optional<Uint> vertex) {
    if (!vertex) malformed("a control shader's input is not an array");
    const Uint count = inputCount.get(b);
    const Uint first = patch.number.get(b) * count;
    return Record{inputs, (first + vertex->atMost(count - 1)) * inputSlots, layouts.inputs}.at(
        place);
  };
  shader.redirect(true, patch);
  auto body = [&](Builder& b, Uint number) {
    const Uint own = waits ? number : number / vertices;
    patch.number.set(own);
    inputCount.set(kernel.job(b, offsetof(StageJob, patchVertices)));
    shader.tieInputs(b, layouts.inputVertices, input);
    if (!waits) {
      shader.provide(b, spv::BuiltInInvocationId, [&] { return (number % vertices).value(); });
    }
    shader.provide(b, spv::BuiltInPatchVertices, [&] { return inputCount.get(b).value(); });
    shader.provide(b, spv::BuiltInPrimitiveId, [&] {
      const Uint inInstance = own % kernel.job(b, offsetof(StageJob, primitives));
      return (inInstance + kernel.job(b, offsetof(StageJob, firstPrimitive))).value();
    });
    shader.runShader(b);
  };
  kernel.wrap(body, waits ? std::optional(vertices) : std::nullopt);
}

void convertEvaluation(Stage& stage, const PatchLayouts& layouts, Word vertices, bool storesId,
                       const TessellationPlan& plan) {
  Kernel kernel(stage);
  DetachedStage& shader = kernel.shader();
  const Memory& records = kernel.memory(offsetof(StageJob, target.records));
  const Memory& rows = kernel.memory(offsetof(StageJob, table));
  const PatchRecords patch(kernel, layouts, vertices, plan.patchSlots);
  kernel.wrap([&](Builder& b, Uint number) {
    const Record own{records, number * plan.output.slots, layouts.outputs};
    Instruction* header = records.loadSlot(own.slot);
    const Uint owner(b, b.extract(header, 3));
    patch.number.set(owner);
    shader.tieInputs(b, vertices, patch);
    auto id = [&] {
      return rows.loadWord(owner * (sizeof(PatchRow) / 4) + offsetof(PatchRow, id) / 4).value();
    };
    shader.provide(b, spv::BuiltInTessCoord, [&] {
      return b.vector({b.extract(header, 0), b.extract(header, 1), b.extract(header, 2)});
    });
    shader.provide(b, spv::BuiltInPatchVertices, [&] { return Uint(b, vertices).value(); });
    shader.provide(b, spv::BuiltInPrimitiveId, id);
    shader.runShader(b);
    shader.storeOutputs(own);
    if (!storesId) return;
    const Cursor place = own.at(kPrimitiveIdPlace);
    place.store(id());
  });
}

}  // namespace

void storeInitializers(const EntryPoint& control) {
  Module& module = control.module();
  const Interface interface(control);
  std::vector<Instruction*> outputs;
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput && item.variable->size() > 1 && item.member.value_or(0) == 0) {
      outputs.push_back(item.variable);
    }
  }
  if (outputs.empty()) return;
  runAtEntry(control, "underpass_initialize", [&](Builder& b) {
    Instruction* id = builtInInput(b, interface, spv::BuiltInInvocationId, uintType(module));
    b.ifThen(asUint(b, b.load(id)).isBelow(Uint(b, 1U)), [&] {
      for (Instruction* output : outputs) b.store(output, output->value(1));
    });
    b.emit(spv::OpControlBarrier, nullptr,
           {uintConstant(module, spv::ScopeWorkgroup), uintConstant(module, spv::ScopeInvocation),
            uintConstant(module, spv::MemorySemanticsMaskNone)});
  });
  for (Instruction* output : outputs) {
    module.rewrite(output, spv::OpVariable, {spv::StorageClassOutput});
  }
}

TessellationPlan planTessellation(const Stage& control, const Stage& evaluation) {
  auto has = [&](spv::ExecutionMode which) { return modeOf(control, evaluation, which); };
  TessellationPlan plan{.isClockwise = has(spv::ExecutionModeVertexOrderCw).has_value()};
  if (has(spv::ExecutionModeQuads)) {
    plan.domain = kQuadDomain;
  } else if (has(spv::ExecutionModeIsolines)) {
    plan.domain = kIsolineDomain;
  } else if (!has(spv::ExecutionModeTriangles)) {
    malformed("neither tessellation shader names a domain");
  }
  if (has(spv::ExecutionModeSpacingFractionalEven)) plan.spacing = Spacing::Even;
  if (has(spv::ExecutionModeSpacingFractionalOdd)) plan.spacing = Spacing::Odd;
  plan.output.corners = has(spv::ExecutionModePointMode) ? 1
                        : plan.domain == kIsolineDomain  ? 2
                                                         : 3;
  const Word vertices = has(spv::ExecutionModeOutputVertices).value_or(0);
  if (vertices == 0 || vertices > kMostPatchVertices) {
    malformed("the tessellation shaders give no valid patch size");
  }
  return plan;
}

void convertTessellationStages(Stage& control, Stage& evaluation, const PatchLayouts& layouts,
                               bool storesId, PrepassPlan& plan) {
  const Word vertices = modeOf(control, evaluation, spv::ExecutionModeOutputVertices).value();
  TessellationPlan& own = plan.tessellation.value();
  own.patchSlots = layouts.patch.size() + vertices * layouts.vertices.size();
  blame(control.shader,
        [&] { convertControl(control, layouts, vertices, plan.assembled.slots, own); });
  blame(evaluation.shader,
        [&] { convertEvaluation(evaluation, layouts, vertices, storesId, own); });
}

}  // namespace underpass::passes::prepass
