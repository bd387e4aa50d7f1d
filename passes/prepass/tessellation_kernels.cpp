// A patch's record holds its levels and other values, and then its vertices. The tessellator gives
// each new vertex a record that starts with its coordinates and its patch.

#include "passes/edit/insert_code.h"
#include "passes/prepass/stage_kernels.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr Word kMostPatchVertices = 128;

// Either shader may declare any of them.
Word readModes(const EntryPoint& control, const EntryPoint& evaluation, Program& program) {
  auto mode = [&](spv::ExecutionMode which) {
    const std::optional<Word> own = control.mode(which);
    return own ? own : evaluation.mode(which);
  };
  if (mode(spv::ExecutionModeQuads)) {
    program.domain = kQuadDomain;
  } else if (mode(spv::ExecutionModeIsolines)) {
    program.domain = kIsolineDomain;
  } else if (!mode(spv::ExecutionModeTriangles)) {
    malformed("neither tessellation shader names a domain");
  }
  if (mode(spv::ExecutionModeSpacingFractionalEven)) program.spacing = kEvenSpacing;
  if (mode(spv::ExecutionModeSpacingFractionalOdd)) program.spacing = kOddSpacing;
  if (mode(spv::ExecutionModeVertexOrderCw)) program.flags |= kClockwise;
  program.corners[kTessellated] = program.domain == kIsolineDomain ? 2 : 3;
  if (mode(spv::ExecutionModePointMode)) {
    program.flags |= kPointMode;
    program.corners[kTessellated] = 1;
  }
  const Word vertices = mode(spv::ExecutionModeOutputVertices).value_or(0);
  if (vertices == 0 || vertices > kMostPatchVertices) {
    malformed("the tessellation shaders give no valid patch size");
  }
  return vertices;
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

Kernel::Locate inPatch(const UintVariable& record, const PatchLayouts& layouts, Word vertices) {
  return [&record, &layouts, vertices](Builder& b, const Place& place, std::optional<Uint> vertex) {
    if (!vertex) return Cursor::at(record.get(b), layouts.patch, place);
    const Uint first = record.get(b) + layouts.patch.size();
    return Cursor::at(first + vertex->atMost(vertices - 1) * layouts.vertices.size(),
                      layouts.vertices, place);
  };
}

Instruction* idOf(const Kernel& kernel, Uint patch) {
  const Uint ids = kernel.stream(patch.builder(), kAssembled, offsetof(Stream, ids));
  return kernel.heap().loadWord(ids + patch).value();
}

void convertControl(Stage& stage, const PatchLayouts& layouts, Word vertices, Program& program) {
  const bool waits = convertBarriers(stage.entry);
  program.patchInvocations = waits ? 0 : vertices;
  Kernel kernel(stage, waits);
  const UintVariable firstInput(kernel.module(), "underpass_first_input");
  const UintVariable record(kernel.module(), "underpass_patch");
  auto inputCount = [&](Builder& b) { return kernel.launch(b, offsetof(Launch, patchVertices)); };
  kernel.redirect(false, [&](Builder& b, const Place& place, std::optional<Uint> vertex) {
    if (!vertex) malformed("a control shader's input is not an array");
    const Uint offset = vertex->atMost(inputCount(b) - 1) * program.slots[kAssembled];
    return Cursor::at(firstInput.get(b) + offset, layouts.inputs, place);
  });
  kernel.redirect(true, inPatch(record, layouts, vertices));
  auto body = [&](Builder& b, Uint number) {
    const Uint patch = waits ? number : number / vertices;
    const Uint first =
        kernel.heap().loadWord(kernel.stream(b, kAssembled, offsetof(Stream, indices)) + patch);
    firstInput.set(kernel.stream(b, kAssembled, offsetof(Stream, firstSlot)) +
                   first * program.slots[kAssembled]);
    record.set(kernel.state(b, offsetof(State, patches)) + patch * program.patchSlots);
    Instruction* invocation = waits ? b.extract(kernel.builtIn(b, spv::BuiltInLocalInvocationId), 0)
                                    : (number % vertices).value();
    kernel.provide(b, spv::BuiltInInvocationId, [&] { return invocation; });
    kernel.provide(b, spv::BuiltInPatchVertices, [&] { return inputCount(b).value(); });
    kernel.provide(b, spv::BuiltInPrimitiveId, [&] { return idOf(kernel, patch); });
    kernel.runShader(b);
  };
  kernel.wrap(kControlGrid, body, waits ? std::optional(vertices) : std::nullopt);
}

void convertEvaluation(Stage& stage, const PatchLayouts& layouts, Word vertices, bool storesId,
                       const Program& program) {
  Kernel kernel(stage);
  const UintVariable record(kernel.module(), "underpass_patch");
  kernel.redirect(false, inPatch(record, layouts, vertices));
  kernel.wrap(kEvaluationGrid, [&](Builder& b, Uint number) {
    const Uint own = kernel.stream(b, kTessellated, offsetof(Stream, firstSlot)) +
                     number * program.slots[kTessellated];
    Instruction* header = kernel.heap().loadSlot(own);
    const Uint patch(b, b.extract(header, 3));
    record.set(kernel.state(b, offsetof(State, patches)) + patch * program.patchSlots);
    kernel.provide(b, spv::BuiltInTessCoord, [&] {
      return b.vector({b.extract(header, 0), b.extract(header, 1), b.extract(header, 2)});
    });
    kernel.provide(b, spv::BuiltInPatchVertices, [&] { return Uint(b, vertices).value(); });
    kernel.provide(b, spv::BuiltInPrimitiveId, [&] { return idOf(kernel, patch); });
    kernel.runShader(b);
    kernel.storeOutputs(own, layouts.outputs);
    if (storesId) {
      kernel.heap().store(Cursor::at(own, layouts.outputs, kPrimitiveIdPlace), idOf(kernel, patch));
    }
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

void convertTessellationStages(Stage& control, Stage& evaluation, const PatchLayouts& layouts,
                               bool storesId, Program& program) {
  const Word vertices =
      blame(control.shader, [&] { return readModes(control.entry, evaluation.entry, program); });
  program.flags |= kTessellates;
  program.last = kTessellated;
  program.corners[kAssembled] = 1;
  program.slots[kTessellated] = std::max(layouts.outputs.size(), 1U);
  program.patchSlots = layouts.patch.size() + vertices * layouts.vertices.size();
  blame(control.shader, [&] { convertControl(control, layouts, vertices, program); });
  blame(evaluation.shader,
        [&] { convertEvaluation(evaluation, layouts, vertices, storesId, program); });
}

}  // namespace underpass::passes::prepass
