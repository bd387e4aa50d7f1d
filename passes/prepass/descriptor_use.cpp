#include "passes/prepass/descriptor_use.h"

#include <unordered_set>

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "ir/types.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

bool isDescriptorArray(const Instruction* value) {
  if (!value->is(spv::OpVariable) || !decoration(value, spv::DecorationDescriptorSet)) return false;
  const Instruction* type = pointeeType(value);
  return type->is(spv::OpTypeArray) || type->is(spv::OpTypeRuntimeArray);
}

// Of a local variable that is stored once; otherwise null, since a branch may choose between
// stores.
const Instruction* onlyValueOf(const Instruction* variable) {
  if (storageClass(variable) != spv::StorageClassFunction || variable->size() > 1) return nullptr;
  const Instruction* value = nullptr;
  for (const Instruction* user : variable->users()) {
    if (user->is(spv::OpLoad) || isDebugInfo(user)) continue;
    if (value || !user->is(spv::OpStore)) return nullptr;
    value = user->value(1);
  }
  return value;
}

// Whether they all come from constants, push constants and uniform buffers alone.
bool areSameInAllDraws(std::vector<const Instruction*> pending) {
  std::unordered_set<const Instruction*> seen;
  while (!pending.empty()) {
    const Instruction* value = pending.back();
    pending.pop_back();
    if (!value || !value->hasType() || !seen.insert(value).second) continue;
    if (value->is(spv::OpVariable)) {
      const spv::StorageClass storage = storageClass(value);
      if (storage == spv::StorageClassPushConstant || storage == spv::StorageClassUniform) continue;
      pending.push_back(onlyValueOf(value));
      if (!pending.back()) return false;
    } else if (!isPure(value) || value->is(spv::OpPhi)) {
      return false;
    }
    for (const Operand& operand : value->operands()) pending.push_back(operand.value());
  }
  return true;
}

}  // namespace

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

bool choosesDescriptorsByDraw(const EntryPoint& entry) {
  std::vector<const Instruction*> indices;
  for (const Instruction* global : entry.module().globals()) {
    if (!isDescriptorArray(global)) continue;
    for (const Instruction* user : global->users()) {
      if (!user->block() || isDebugInfo(user)) continue;
      const bool isChain = user->is(spv::OpAccessChain) || user->is(spv::OpInBoundsAccessChain);
      if (!isChain || user->size() < 2) return true;
      if (!decoration(user, spv::DecorationNonUniform)) indices.push_back(user->value(1));
    }
  }
  return !areSameInAllDraws(std::move(indices));
}

}  // namespace underpass::passes::prepass
