#include "passes/prepass/descriptor_use.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/error.h"

namespace underpass::passes::prepass {

using namespace ir;

uint32_t usedSets(const EntryPoint& entry) {
  uint32_t sets = 0;
  for (const Instruction* instruction : entry.instructions()) {
    for (const Operand& operand : instruction->operands()) {
      if (!operand.value() || operand.value()->block()) continue;
      const std::optional<Word> set = decoration(operand.value(), spv::DecorationDescriptorSet);
      if (set >= 32U) unsupported("a descriptor set's number is 32 or more");
      if (set) sets |= 1U << *set;
    }
  }
  return sets;
}

bool readsImages(const EntryPoint& entry) {
  return std::ranges::any_of(entry.instructions(), [](const Instruction* it) {
    return it->hasType() &&
           (it->type()->is(spv::OpTypeImage) || it->type()->is(spv::OpTypeSampledImage));
  });
}

bool readsInputAttachments(const EntryPoint& fragment) {
  return std::ranges::any_of(fragment.instructions(), [](const Instruction* it) {
    return it->hasType() && it->type()->is(spv::OpTypeImage) &&
           it->type()->literal(1) == spv::DimSubpassData;
  });
}

}  // namespace underpass::passes::prepass
