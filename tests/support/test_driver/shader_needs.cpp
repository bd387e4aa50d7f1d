#include "tests/support/test_driver/shader_needs.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace underpass::test::driver {
namespace {

struct Type {
  uint64_t bytes = 0;
  uint64_t locations = 0;
  uint32_t inner = 0;  // An array's element, or what a pointer points to.
  uint32_t storageClass = spv::StorageClassMax;
  uint64_t lastMemberEnd = 0;  // Of a block whose members have locations.
};

// What is known of each id. It relies on decorations and definitions preceding their uses.
class Definitions {
 public:
  Definitions(std::span<const RawInstruction> module, const VkSpecializationInfo* specialization)
      : specialization_(specialization) {
    for (const RawInstruction& in : module) define(in);
  }

  const Type& typeOf(uint32_t pointer) { return types[pointerTypes_[pointer]]; }
  bool has(uint32_t id, spv::Decoration decoration) const {
    return decorations.contains({id, decoration});
  }

  std::map<uint32_t, Type> types;
  std::map<uint32_t, uint64_t> constants;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> decorations;  // By id and decoration.
  uint64_t builtInWorkgroupSize = 0;

 private:
  void define(const RawInstruction& in) {
    switch (in.opcode) {
      case spv::OpDecorate: decorations[{in[0], in[1]}] = in[2]; break;
      case spv::OpMemberDecorate:
        if (in[2] == spv::DecorationLocation) memberLocations_[{in[0], in[1]}] = in[3];
        if (in[2] == spv::DecorationPatch) decorations[{in[0], in[2]}] = 0;
        break;
      case spv::OpTypeBool: types[in[0]] = {4, 1}; break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: types[in[0]] = {in[1] / 8, 1}; break;
      case spv::OpTypeVector: {
        const uint64_t bytes = types[in[1]].bytes * in[2];
        types[in[0]] = {bytes, bytes > 16 ? 2u : 1u};
        break;
      }
      case spv::OpTypeMatrix: repeat(in, in[2]); break;
      case spv::OpTypeArray: repeat(in, constants[in[2]]); break;
      case spv::OpTypeStruct: defineStruct(in); break;
      case spv::OpTypePointer: types[in[0]] = {8, 1, in[2], in[1]}; break;
      case spv::OpConstant: constants[in[1]] = in[2]; break;
      case spv::OpSpecConstant: constants[in[1]] = specialized(in); break;
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
        // WorkgroupSize is the only built-in that is a constant.
        if (has(in[1], spv::DecorationBuiltIn)) {
          builtInWorkgroupSize = constants[in[2]] * constants[in[3]] * constants[in[4]];
        }
        break;
      default:
        // Only a result's type puts a pointer type first.
        if (types.contains(in[0]) && types[in[0]].storageClass != spv::StorageClassMax) {
          pointerTypes_[in[1]] = in[0];
        }
    }
  }

  void repeat(const RawInstruction& in, uint64_t count) {
    const Type element = types[in[1]];
    types[in[0]] = {element.bytes * count, element.locations * count, in[1]};
  }

  void defineStruct(const RawInstruction& in) {
    Type whole;
    for (uint32_t member = 0; member + 1 < in.operands.size(); ++member) {
      const Type& part = types[in[member + 1]];
      whole.bytes += part.bytes;
      whole.locations += part.locations;
      if (const auto at = memberLocations_.find({in[0], member}); at != memberLocations_.end()) {
        whole.lastMemberEnd = std::max(whole.lastMemberEnd, at->second + part.locations);
      }
    }
    types[in[0]] = whole;
  }

  uint32_t specialized(const RawInstruction& in) {
    uint32_t value = in[2];
    if (!specialization_ || !has(in[1], spv::DecorationSpecId)) return value;
    for (const VkSpecializationMapEntry& entry :
         std::span(specialization_->pMapEntries, specialization_->mapEntryCount)) {
      if (entry.constantID != decorations[{in[1], spv::DecorationSpecId}]) continue;
      std::memcpy(&value, static_cast<const char*>(specialization_->pData) + entry.offset,
                  std::min(entry.size, sizeof(value)));
    }
    return value;
  }

  const VkSpecializationInfo* specialization_;
  std::map<uint32_t, uint32_t> pointerTypes_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> memberLocations_;
};

bool writesMemory(Definitions& ids, const RawInstruction& in) {
  const spv::Op op = in.opcode;
  const bool stores = op == spv::OpStore || op == spv::OpCopyMemory || op == spv::OpAtomicStore;
  const bool modifies = (op >= spv::OpAtomicExchange && op <= spv::OpAtomicXor) ||
                        op == spv::OpAtomicFAddEXT || op == spv::OpAtomicFMinEXT ||
                        op == spv::OpAtomicFMaxEXT;
  if (!stores && !modifies) return op == spv::OpImageWrite;
  const uint32_t storage = ids.typeOf(in[stores ? 0 : 2]).storageClass;
  return storage == spv::StorageClassUniform || storage == spv::StorageClassStorageBuffer ||
         storage == spv::StorageClassPhysicalStorageBuffer || storage == spv::StorageClassImage;
}

void addLocations(Definitions& ids, spv::ExecutionModel model, uint32_t variable,
                  ShaderNeeds& needs) {
  const Type pointer = ids.typeOf(variable);
  const bool input = pointer.storageClass == spv::StorageClassInput;
  if (!input && pointer.storageClass != spv::StorageClassOutput) return;
  if (ids.has(variable, spv::DecorationPatch) || ids.has(pointer.inner, spv::DecorationPatch))
    return;
  const bool perVertex = model == spv::ExecutionModelTessellationControl ||
                         ids.has(variable, spv::DecorationPerVertexKHR) ||
                         (input && (model == spv::ExecutionModelTessellationEvaluation ||
                                    model == spv::ExecutionModelGeometry));
  const Type type = ids.types[perVertex ? ids.types[pointer.inner].inner : pointer.inner];
  uint64_t end = type.lastMemberEnd;
  if (!end && ids.has(variable, spv::DecorationLocation)) {
    end = ids.decorations[{variable, spv::DecorationLocation}] + type.locations;
  }
  uint64_t& most = input ? needs.inputLocations : needs.outputLocations;
  most = std::max(most, end);
}

uint64_t sharedBytes(Definitions& ids, std::span<const RawInstruction> module,
                     std::span<const RawInstruction> body) {
  std::set<uint32_t> mentioned;
  for (const RawInstruction& in : body) mentioned.insert(in.operands.begin(), in.operands.end());
  uint64_t total = 0;
  for (const RawInstruction& in : module) {
    if (in.opcode != spv::OpVariable || in[2] != spv::StorageClassWorkgroup) continue;
    if (!mentioned.contains(in[1])) continue;
    const uint32_t type = ids.types[in[0]].inner;
    const uint64_t bytes = ids.types[type].bytes;
    // Blocks all lie over one another.
    total = ids.has(type, spv::DecorationBlock) ? std::max(total, bytes) : total + bytes;
  }
  return total;
}

uint64_t invocations(Definitions& ids, std::span<const RawInstruction> module, uint32_t function) {
  if (ids.builtInWorkgroupSize) return ids.builtInWorkgroupSize;
  for (const RawInstruction& in : module) {
    if (in[0] != function) continue;
    if (in.opcode == spv::OpExecutionMode && in[1] == spv::ExecutionModeLocalSize) {
      return uint64_t{in[2]} * in[3] * in[4];
    }
    if (in.opcode == spv::OpExecutionModeId && in[1] == spv::ExecutionModeLocalSizeId) {
      return ids.constants[in[2]] * ids.constants[in[3]] * ids.constants[in[4]];
    }
  }
  return 0;
}

}  // namespace

ShaderNeeds needsOf(std::span<const uint32_t> code, spv::ExecutionModel model,
                    std::string_view entryPoint, const VkSpecializationInfo* specialization) {
  const std::vector<RawInstruction> module = split(code);
  const RawInstruction* entry = findEntryPoint(module, model, entryPoint);
  if (!entry) return {};
  Definitions ids(module, specialization);
  const std::vector<RawInstruction> body = callTree(module, (*entry)[1]);
  ShaderNeeds needs;
  if (model == spv::ExecutionModelGLCompute) {
    needs.invocations = invocations(ids, module, (*entry)[1]);
    needs.sharedBytes = sharedBytes(ids, module, body);
  }
  for (const RawInstruction& in : body) needs.writesMemory |= writesMemory(ids, in);
  const size_t afterName = 2 + entryPoint.size() / sizeof(uint32_t) + 1;
  for (size_t i = afterName; i < entry->operands.size(); ++i) {
    addLocations(ids, model, (*entry)[i], needs);
  }
  return needs;
}

}  // namespace underpass::test::driver
