#include "ir/grammar.h"

#include <algorithm>

namespace underpass::ir::spirv {
namespace {
#include "ir/grammar_tables.inc"
}  // namespace

constexpr std::span<const OpInfo> kOps = kOpRows;
constexpr std::span<const uint16_t> kOpSlots = kOpSlotRows;

const Enumerant* findEnumerant(const OperandKind& kind, uint32_t value) {
  const std::span enumerants(kEnumerants + kind.enumerants.first, kind.enumerants.count);
  const auto found = std::ranges::lower_bound(enumerants, value, {}, &Enumerant::value);
  return found != enumerants.end() && found->value == value ? &*found : nullptr;
}

std::span<const OperandSpec> operandSpecs(Slice slice) {
  return {kOperands + slice.first, slice.count};
}

const OperandKind& kindOf(const OperandSpec& spec) { return kKinds[spec.kind]; }

std::string opName(uint32_t opcode) {
  const OpInfo* info = findOp(opcode);
  return info ? info->name : "Op" + std::to_string(opcode);
}

std::string enumerantName(std::string_view kind, uint32_t value) {
  for (const OperandKind& candidate : kKinds) {
    if (candidate.name != kind) continue;
    if (const Enumerant* enumerant = findEnumerant(candidate, value)) return enumerant->name;
  }
  return std::to_string(value);
}

}  // namespace underpass::ir::spirv
