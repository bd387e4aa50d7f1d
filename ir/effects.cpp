#include "ir/effects.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace underpass::ir {
namespace {

using spirv::OpClass;

OpClass classOf(const Instruction* instruction) {
  const spirv::OpInfo* info = spirv::findOp(instruction->op());
  return info ? info->opClass : OpClass::Other;
}

std::string_view nameOf(const Instruction* instruction) {
  const spirv::OpInfo* info = spirv::findOp(instruction->op());
  return info ? info->name : "";
}

bool nameHas(const Instruction* instruction, std::string_view part) {
  return nameOf(instruction).find(part) != std::string_view::npos;
}

// Compares in place, since the reader asks for every OpExtInst.
bool startsWith(const Instruction* import, std::string_view prefix) {
  if (import->size() * 4 < prefix.size()) return false;
  const std::span<Operand> words = import->operands();
  for (size_t i = 0; i < prefix.size(); ++i) {
    if (static_cast<char>(words[i / 4].word() >> (i % 4 * 8)) != prefix[i]) return false;
  }
  return true;
}

bool pointsOutside(const Instruction* value) {
  if (!value || !value->hasType()) return false;
  const Instruction* type = value->type();
  if (type->isUnknown()) return true;
  if (!type->is(spv::OpTypePointer) && !type->is(spv::OpTypeUntypedPointerKHR)) return false;
  switch (type->literal(0)) {
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate:
    case spv::StorageClassInput:
    case spv::StorageClassOutput: return false;
    default: return true;
  }
}

bool writesThroughPointer(const Instruction* instruction) {
  return isGlsl(instruction, GLSLstd450Modf) || isGlsl(instruction, GLSLstd450Frexp);
}

}  // namespace

ExtendedSet extendedSetOf(const Instruction* import) {
  if (startsWith(import, "GLSL.std.450")) return ExtendedSet::Glsl;
  if (startsWith(import, "NonSemantic.")) return ExtendedSet::NonSemantic;
  return startsWith(import, "SPV_AMD_") ? ExtendedSet::OtherIdsOnly : ExtendedSet::Unknown;
}

bool isGlsl(const Instruction* instruction, Word operation) {
  return instruction->is(spv::OpExtInst) && instruction->literal(1) == operation &&
         extendedSetOf(instruction->value(0)) == ExtendedSet::Glsl;
}

bool isInterpolation(const Instruction* instruction) {
  return isGlsl(instruction, GLSLstd450InterpolateAtCentroid) ||
         isGlsl(instruction, GLSLstd450InterpolateAtSample) ||
         isGlsl(instruction, GLSLstd450InterpolateAtOffset);
}

bool isConstant(const Instruction* instruction) {
  return classOf(instruction) == OpClass::Constant;
}

bool isSpecConstant(const Instruction* instruction) {
  return nameOf(instruction).starts_with("OpSpecConstant");
}

bool isVariable(const Instruction* instruction) {
  return instruction->is(spv::OpVariable) || instruction->is(spv::OpUntypedVariableKHR);
}

bool isTerminator(const Instruction* instruction) {
  switch (instruction->op()) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpKill:
    case spv::OpUnreachable:
    case spv::OpTerminateInvocation:
    case spv::OpIgnoreIntersectionKHR:
    case spv::OpTerminateRayKHR:
    case spv::OpEmitMeshTasksEXT: return true;
    default: return false;
  }
}

bool isEmit(const Instruction* instruction) {
  return instruction->is(spv::OpEmitVertex) || instruction->is(spv::OpEmitStreamVertex);
}

bool isDebugInfo(const Instruction* instruction) {
  const Instruction* set = nullptr;
  if (instruction->is(spv::OpExtInst)) {
    set = instruction->value(0);
  } else if (instruction->is(spv::OpExtInstWithForwardRefsKHR)) {
    const size_t index = instruction->isUnknown() ? 2 : 0;
    if (index < instruction->size()) set = instruction->operand(index).value();
  }
  return set && (startsWith(set, "NonSemantic.Shader.DebugInfo") ||
                 startsWith(set, "OpenCL.DebugInfo") || startsWith(set, "DebugInfo"));
}

bool isPure(const Instruction* instruction) {
  switch (classOf(instruction)) {
    case OpClass::Type:
    case OpClass::Constant:
    case OpClass::Computation:
    case OpClass::Derivative:
    case OpClass::Image: return instruction->id() != 0;
    default: break;
  }
  switch (instruction->op()) {
    case spv::OpUndef:
    case spv::OpPhi:
    case spv::OpVariable:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpArrayLength:
    case spv::OpImageTexelPointer: return true;
    case spv::OpLoad:
      return instruction->size() < 2 || !(instruction->literal(1) & spv::MemoryAccessVolatileMask);
    case spv::OpExtInst:
      return extendedSetOf(instruction->value(0)) == ExtendedSet::Glsl &&
             !writesThroughPointer(instruction);
    default: return false;
  }
}

bool writesExternalMemory(const Instruction* instruction) {
  if (isDebugInfo(instruction)) return false;
  if (instruction->isUnknown() || instruction->is(spv::OpImageWrite)) return true;
  if (instruction->is(spv::OpExtInst)) {
    if (extendedSetOf(instruction->value(0)) == ExtendedSet::Unknown) return true;
    return writesThroughPointer(instruction) && pointsOutside(instruction->value(3));
  }
  const std::string_view name = nameOf(instruction);
  const bool stores = (name.starts_with("OpAtomic") && !instruction->is(spv::OpAtomicLoad)) ||
                      name.starts_with("OpCopyMemory") || nameHas(instruction, "Store");
  return (stores && pointsOutside(instruction->operand(0).value())) ||
         nameHas(instruction, "TensorWrite");
}

bool needsNeighbours(const Instruction* instruction) {
  if (isDebugInfo(instruction)) return false;
  if (instruction->isUnknown() || classOf(instruction) == OpClass::Derivative) return true;
  // Drivers interpolate at an offset or sample by taking derivatives.
  if (isInterpolation(instruction)) return true;
  if (instruction->is(spv::OpExtInst)) {
    const ExtendedSet set = extendedSetOf(instruction->value(0));
    return set == ExtendedSet::OtherIdsOnly || set == ExtendedSet::Unknown;
  }
  for (const char* part : {"ImplicitLod", "QueryLod", "Gather", "Footprint", "Group", "Subgroup",
                           "Interlock", "SampleWeighted"}) {
    if (nameHas(instruction, part)) return true;
  }
  return false;
}

bool discardsFragment(const Instruction* instruction) {
  return instruction->is(spv::OpKill) || instruction->is(spv::OpTerminateInvocation) ||
         instruction->is(spv::OpDemoteToHelperInvocation);
}

}  // namespace underpass::ir
