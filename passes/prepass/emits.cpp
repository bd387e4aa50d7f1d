#include "passes/prepass/emits.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/geometry.h"
#include "ir/interface.h"
#include "ir/types.h"
#include "passes/geometry/count_emits.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr Word kMostInvocations = 1024;
constexpr Word kMostVertices = 1 << 16;

bool endsPrimitive(const Instruction* instruction) {
  return instruction->is(spv::OpEndPrimitive) || instruction->is(spv::OpEndStreamPrimitive);
}

Word streamOf(const Instruction* instruction) {
  if (instruction->size() == 0) return 0;
  const Word stream = indexValue(instruction->value(0)).value_or(kVertexStreams);
  if (stream >= kVertexStreams) unsupported("a vertex stream is not a constant from 0 to 3");
  return stream;
}

std::vector<Instruction*> findEmitsAndEnds(const EntryPoint& entry) {
  std::vector<Instruction*> found = entry.instructions();
  std::erase_if(found, [](const Instruction* instruction) {
    if (instruction->isUnknown() && !instruction->hasType()) {
      unsupported(instruction->describe() + " is newer than this build and may emit a vertex");
    }
    return !isEmit(instruction) && !endsPrimitive(instruction);
  });
  return found;
}

}  // namespace

GeometryPlan planGeometry(const EntryPoint& entry) {
  const Geometry geometry = geometryOf(entry);
  if (geometry.invocations > kMostInvocations || geometry.maxVerticesOut > kMostVertices) {
    unsupported("the geometry shader has too many invocations or vertices");
  }
  GeometryPlan plan{.output = {.corners = geometry.verticesPerPrimitive},
                    .invocations = std::max(geometry.invocations, 1U)};
  for (const Instruction* instruction : findEmitsAndEnds(entry)) {
    plan.vertexStreams = std::max(plan.vertexStreams, streamOf(instruction) + 1);
  }
  const EmitCounts counts = countEmits(entry);
  const Word most = geometry.maxVerticesOut;
  plan.maxVertices = std::min(counts.totalVertices.value_or(most), most);
  plan.maxPrimitives = plan.maxVertices - std::min(plan.maxVertices, plan.output.corners - 1);
  if (counts.totalVertices != plan.maxVertices || plan.vertexStreams != 1) return plan;
  if (const std::optional<Word> proven =
          counts.streams.empty() ? 0 : counts.streams[0].primitives) {
    plan.maxPrimitives = *proven;
    plan.hasProvenCount = true;
  }
  return plan;
}

bool usesLaterStreams(const EntryPoint& entry) {
  auto isLater = [](auto& item) { return item.decoration(spv::DecorationStream).value_or(0) != 0; };
  return entry.stage() == spv::ExecutionModelGeometry &&
         (std::ranges::any_of(findEmitsAndEnds(entry), streamOf) ||
          std::ranges::any_of(Interface(entry).items(), isLater));
}

void dropStreams(const EntryPoint& entry) {
  for (Instruction* it : findEmitsAndEnds(entry)) {
    entry.module().rewrite(it, endsPrimitive(it) ? spv::OpEndPrimitive : spv::OpEmitVertex, {});
  }
  for (Instruction* annotation : entry.module().section(Section::Decorations)) {
    if (Decoration::matches(annotation) && Decoration{annotation}.kind() == spv::DecorationStream) {
      annotation->erase();
    }
  }
}

void replaceEmits(const EntryPoint& entry, const EmitCode& emit, const EmitCode& endPrimitive) {
  Module& module = entry.module();
  std::array<Function*, kVertexStreams> emits{};
  for (Instruction* instruction : findEmitsAndEnds(entry)) {
    const Word stream = streamOf(instruction);
    Builder b = Builder::before(module, instruction);
    if (endsPrimitive(instruction)) {
      endPrimitive(b, stream);
    } else {
      if (!emits[stream]) {
        Builder inside = Builder::inNewFunction(module, "underpass_emit", voidType(module));
        emit(inside, stream);
        inside.returnValue();
        emits[stream] = inside.function();
      }
      b.call(emits[stream]);
    }
    instruction->erase();
  }
}

}  // namespace underpass::passes::prepass
