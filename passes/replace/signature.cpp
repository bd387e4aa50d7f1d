#include "passes/replace/signature.h"

#include <algorithm>
#include <unordered_set>

#include "ir/effects.h"
#include "ir/types.h"
#include "passes/edit/interface_vectors.h"
#include "passes/optimize/load_stage.h"

namespace underpass::passes {

using namespace ir;

namespace {

void addSlots(Signature& signature, const InterfaceVector& vector) {
  const InterfaceItem& item = *vector.item;
  if (!item.location) return;
  SlotContent content{"float", vector.width(), item.name, item.isOutput ? item.written : item.read};
  if (!vector.isFloat()) content.kind = vector.isSigned() ? "int" : "uint";
  const Word count = componentCount(vector.type) * (vector.width() == 64 ? 2 : 1);
  for (Word i = 0; i < count; ++i) {
    const Slot slot{.location = vector.location + (item.component + i) / 4,
                    .index = item.decoration(spv::DecorationIndex).value_or(0),
                    .patch = item.decoration(spv::DecorationPatch).has_value(),
                    .component = (item.component + i) % 4};
    SlotContent& held = (item.isOutput ? signature.outputs : signature.inputs)[slot];
    if (!held.used) held = content;
  }
}

std::string_view imageKind(const Instruction* image, bool hasSampler) {
  const bool isStorage = image->literal(5) == 2;
  switch (image->literal(1)) {
    case spv::DimSubpassData: return "an input attachment";
    case spv::DimBuffer: return isStorage ? "a storage texel buffer" : "a uniform texel buffer";
    default:
      if (isStorage) return "a storage image";
      return hasSampler ? kCombinedSampler : kSampledImage;
  }
}

std::string_view descriptorKind(spv::StorageClass storage, const Instruction* type) {
  if (storage == spv::StorageClassStorageBuffer || decoration(type, spv::DecorationBufferBlock)) {
    return "a storage buffer";
  }
  switch (type->op()) {
    case spv::OpTypeStruct: return "a uniform buffer";
    case spv::OpTypeSampler: return kSampler;
    case spv::OpTypeImage: return imageKind(type, false);
    case spv::OpTypeSampledImage: return imageKind(type->value(0), true);
    case spv::OpTypeAccelerationStructureKHR: return "an acceleration structure";
    default: return "a resource";
  }
}

Descriptor descriptorOf(Module& module, const Instruction* variable) {
  Descriptor result{.set = decoration(variable, spv::DecorationDescriptorSet).value_or(0),
                    .binding = decoration(variable, spv::DecorationBinding).value_or(0),
                    .name = nameOf(variable)};
  const Instruction* type = pointeeType(variable);
  while (type->is(spv::OpTypeArray) || type->is(spv::OpTypeRuntimeArray)) {
    const bool sized = type->is(spv::OpTypeArray) && result.count <= UINT32_MAX;
    result.count = sized ? result.count * elementCount(module, type) : Descriptor::kUnsized;
    type = elementType(type);
  }
  result.kind = descriptorKind(storageClass(variable), type);
  if (result.name.empty()) result.name = nameOf(type);
  return result;
}

struct MemberLayout {
  Word offset = 0;
  Word matrixStride = 0;
  bool rowMajor = false;
};

std::vector<MemberLayout> memberLayouts(const Instruction* type) {
  std::vector<MemberLayout> members(type->size());
  for (Instruction* annotation : type->annotations()) {
    if (!annotation->is(spv::OpMemberDecorate) || annotation->literal(1) >= members.size())
      continue;
    const Decoration found{annotation};
    MemberLayout& member = members[annotation->literal(1)];
    if (found.kind() == spv::DecorationOffset) member.offset = found.parameter();
    if (found.kind() == spv::DecorationMatrixStride) member.matrixStride = found.parameter();
    member.rowMajor |= found.kind() == spv::DecorationRowMajor;
  }
  return members;
}

// Up to its last byte. Padding does not count, since compilers differ in it.
uint64_t byteSize(Module& module, Instruction* type, const MemberLayout& layout) {
  auto sizeOf = [&](Instruction* part) { return byteSize(module, part, layout); };
  switch (type->op()) {
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return type->literal(0) / 8;
    case spv::OpTypeVector: return componentCount(type) * sizeOf(scalarType(type));
    case spv::OpTypeMatrix: {
      uint64_t vectors = elementCount(module, type);
      uint64_t length = componentCount(elementType(type));
      if (layout.rowMajor) std::swap(vectors, length);
      return (vectors - 1) * layout.matrixStride + length * sizeOf(scalarType(elementType(type)));
    }
    case spv::OpTypeArray: {
      const uint64_t stride = decoration(type, spv::DecorationArrayStride).value_or(0);
      return (elementCount(module, type) - 1) * stride + sizeOf(elementType(type));
    }
    case spv::OpTypeStruct: {
      const std::vector<MemberLayout> members = memberLayouts(type);
      const auto last = std::ranges::max_element(members, {}, &MemberLayout::offset);
      if (last == members.end()) return 0;
      return last->offset + byteSize(module, type->value(last - members.begin()), *last);
    }
    default: return 8;  // A buffer's address.
  }
}

void addResource(Signature& signature, Module& module, const Instruction* variable) {
  switch (storageClass(variable)) {
    case spv::StorageClassUniform:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassStorageBuffer:
      return signature.descriptors.push_back(descriptorOf(module, variable));
    case spv::StorageClassPushConstant:
      for (const MemberLayout& member : memberLayouts(pointeeType(variable))) {
        signature.pushBegin = std::min<uint64_t>(signature.pushBegin, member.offset);
      }
      signature.pushEnd = std::max(signature.pushEnd, byteSize(module, pointeeType(variable), {}));
      return;
    default: return;
  }
}

}  // namespace

const ModeGroups& modeGroups() {
  using namespace spv;
  static const ModeGroups kGroups{
      .input = {"input primitive",
                {ExecutionModeInputPoints, ExecutionModeInputLines,
                 ExecutionModeInputLinesAdjacency, ExecutionModeTriangles,
                 ExecutionModeInputTrianglesAdjacency}},
      .output = {"output primitive",
                 {ExecutionModeOutputPoints, ExecutionModeOutputLineStrip,
                  ExecutionModeOutputTriangleStrip, ExecutionModeOutputLinesNV,
                  ExecutionModeOutputTrianglesNV}},
      .vertices = {"number of output vertices", {ExecutionModeOutputVertices}},
      .primitives = {"number of output primitives", {ExecutionModeOutputPrimitivesNV}},
      .origin = {"OriginUpperLeft mode", {ExecutionModeOriginUpperLeft}},
      .domain = {"tessellation domain",
                 {ExecutionModeTriangles, ExecutionModeQuads, ExecutionModeIsolines}},
      .spacing = {"tessellation spacing",
                  {ExecutionModeSpacingEqual, ExecutionModeSpacingFractionalEven,
                   ExecutionModeSpacingFractionalOdd}},
      .winding = {"vertex order", {ExecutionModeVertexOrderCcw, ExecutionModeVertexOrderCw}},
      .pointMode = {"point mode", {ExecutionModePointMode}}};
  return kGroups;
}

Signature Signature::of(const Shader& shader) {
  const Stage stage = loadStage(shader);
  Module& module = *stage.module;
  Signature result{.stage = shader.stage, .version = module.header().version};
  for (const Instruction* declared : module.section(Section::Capabilities)) {
    if (declared->is(spv::OpCapability)) result.capabilities.insert(declared->literal(0));
  }
  for (const Instruction* mode : stage.entry.function()->annotations()) {
    if (!mode->is(spv::OpExecutionMode) && !mode->is(spv::OpExecutionModeId)) continue;
    result.modes[mode->literal(1)] = mode->size() > 2 ? mode->literal(2) : 0;
  }

  const Interface interface(stage.entry);
  for (const InterfaceVector& vector : vectorsOf(module, interface)) addSlots(result, vector);

  std::unordered_set<const Instruction*> used;
  for (const Instruction* instruction : stage.entry.instructions()) {
    if (isDebugInfo(instruction)) continue;
    for (const Operand& operand : instruction->operands()) used.insert(operand.value());
  }
  for (const Instruction* global : module.globals()) {
    if (global->is(spv::OpVariable) && used.contains(global)) addResource(result, module, global);
  }
  return result;
}

std::optional<spv::ExecutionMode> Signature::mode(const ModeGroup& group) const {
  for (const spv::ExecutionMode candidate : group.modes) {
    if (modes.contains(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace underpass::passes
