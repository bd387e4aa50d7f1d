#include <algorithm>

#include "ir/effects.h"
#include "passes/prepass/descriptor_use.h"
#include "passes/prepass/fuse.h"
#include "passes/prepass/vertex_fetch.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

// In instructions. The benchmark's shaders are fused at about twice the work, and are as fast.
constexpr uint64_t kCostOfSlot = 15;  // To load or store it.
constexpr uint64_t kMostTimesTheWork = 6;

// Two runs could differ, or leave a trace.
bool isUnrepeatable(const Instruction* it) {
  const std::string_view name = it->isUnknown() ? "" : spirv::findOp(it->op())->name;
  if (it->is(spv::OpExtInst)) {
    if (extendedSetOf(it->value(0)) != ExtendedSet::Glsl) return true;
  }
  return writesExternalMemory(it) || (it->is(spv::OpLoad) && !isPure(it)) ||
         name.starts_with("OpAtomic") || name.starts_with("OpGroup") ||
         name.starts_with("OpSubgroup") || name.ends_with("Barrier") || it->is(spv::OpReadClockKHR);
}

bool isKnown(const Instruction* it) {
  return !it->isUnknown() && it->firstRawOperand() == it->size();
}

bool canBeCopied(Module& module) {
  for (size_t i = 0; i < kSectionCount; ++i) {
    for (const Instruction* it : module.section(static_cast<Section>(i))) {
      if (!isKnown(it) || it->is(spv::OpExtInst)) return false;
    }
  }
  return true;
}

bool isPureStage(const Stage& stage) {
  constexpr Word kProvided[] = {spv::BuiltInVertexIndex,  spv::BuiltInInstanceIndex,
                                spv::BuiltInBaseVertex,   spv::BuiltInBaseInstance,
                                spv::BuiltInDrawIndex,    spv::BuiltInViewIndex,
                                spv::BuiltInInvocationId, spv::BuiltInPrimitiveId};
  const Interface interface(stage.entry);
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput || !item.read || placeOf(*stage.module, item)) continue;
    if (std::ranges::count(kProvided, item.builtIn) == 0) return false;
  }
  return canBeCopied(*stage.module) &&
         std::ranges::all_of(stage.entry.instructions(), [](const Instruction* it) {
           return isKnown(it) && !isUnrepeatable(it);
         });
}

std::vector<std::vector<Word>> modesOf(const Stage& stage) {
  std::vector<std::vector<Word>> parts;
  for (const Instruction* mode : generalModes(stage.entry.function())) {
    std::vector<Word>& words = parts.emplace_back();
    for (const Operand& operand : mode->operands(1)) {
      const Instruction* value = operand.value();
      words.push_back(!value          ? operand.word()
                      : isType(value) ? value->literal(0)
                                      : indexValue(value).value_or(kNone));
    }
  }
  std::ranges::sort(parts);
  return parts;
}

// A module has one version and one memory model, and an entry point one set of float controls.
bool canShareEntryPoint(const Stage& a, const Stage& b) {
  return a.module->header().version == b.module->header().version &&
         usesVulkanMemoryModel(*a.module) == usesVulkanMemoryModel(*b.module) &&
         (!computesWithFloats(a.entry) || !computesWithFloats(b.entry) || modesOf(a) == modesOf(b));
}

bool isCheap(const FusedStages& stages, const PrepassPlan& plan, uint64_t attributes) {
  const GeometryPlan& geometry = plan.geometry.value();
  const uint64_t corners = plan.assembled.corners;
  const uint64_t input =
      corners * (stages.vertex.entry.instructions().size() + kCostOfSlot * (attributes + 1));
  const uint64_t emitted = uint64_t{geometry.maxVertices} * geometry.output.slots;
  const uint64_t invocation = stages.geometry->entry.instructions().size() + 4 * emitted;
  const uint64_t drawn = uint64_t{geometry.maxPrimitives} * geometry.output.corners;
  const uint64_t moved = corners * plan.assembled.slots + 2 * emitted + 2 * drawn;
  const uint64_t stored = input + geometry.invocations * (invocation + kCostOfSlot * moved);
  const uint64_t needed = stages.needsOneCorner ? input / corners : input;
  return geometry.invocations * drawn * (needed + invocation) <= kMostTimesTheWork * stored;
}

}  // namespace

bool computesWithFloats(const EntryPoint& entry) {
  constexpr spv::Op kMoves[] = {spv::OpLoad,
                                spv::OpStore,
                                spv::OpCopyObject,
                                spv::OpCompositeConstruct,
                                spv::OpCompositeExtract,
                                spv::OpCompositeInsert,
                                spv::OpVectorShuffle,
                                spv::OpBitcast,
                                spv::OpPhi,
                                spv::OpSelect,
                                spv::OpUndef,
                                spv::OpFunctionCall,
                                spv::OpFunctionParameter,
                                spv::OpReturnValue};
  auto isFloat = [](const Instruction* value) {
    const Instruction* type = value && value->hasType() ? value->type() : nullptr;
    while (type && (type->is(spv::OpTypeMatrix) || type->is(spv::OpTypeVector)))
      type = type->value(0);
    return type && type->is(spv::OpTypeFloat);
  };
  return std::ranges::any_of(entry.instructions(), [&](const Instruction* it) {
    return std::ranges::count(kMoves, it->op()) == 0 &&
           (isFloat(it) || std::ranges::any_of(it->operands(), [&](const Operand& operand) {
              return isFloat(operand.value());
            }));
  });
}

bool canFuse(const FusedStages& stages, const PrepassPlan& plan, const PipelineState& state,
             const Target& target) {
  if (!target.fusesStages || state.fetch.forbidsFusing || state.savesVertices ||
      plan.tessellation || plan.clipping || plan.sortKeys || plan.joinsLines ||
      !state.raster.mayRasterize || !isPureStage(stages.vertex)) {
    return false;
  }
  // Layers that are drawn one by one get copies of the application's own descriptor sets.
  if (plan.readsInputAttachments && !target.writesLayers) return false;
  const size_t attributes = VertexFetch(stages.vertex.entry, {}).locations().size();
  if (kFirstSourceLocation + attributes > target.maxVertexAttributes) return false;
  const Stage* geometry = stages.geometry;
  // Lavapipe 22.3 mixes up the views of a draw in which some primitives are outside the view
  // volume.
  if (geometry && state.raster.isMultiview && !plan.geometry.value().hasProvenCount) return false;
  return !geometry || (plan.geometry.value().vertexStreams == 1 && isPureStage(*geometry) &&
                       canShareEntryPoint(*geometry, stages.vertex) &&
                       (state.canMergeDescriptors || usedSets(geometry->entry) == 0) &&
                       isCheap(stages, plan, attributes));
}

}  // namespace underpass::passes::prepass
