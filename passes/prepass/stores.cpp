#include "passes/prepass/stores.h"

#include <algorithm>
#include <set>

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

bool hasWritableMember(const Instruction* block) {
  std::set<std::optional<Word>> readOnly;
  for (Instruction* annotation : block->annotations()) {
    if (Decoration::matches(annotation) &&
        Decoration{annotation}.kind() == spv::DecorationNonWritable) {
      readOnly.insert(Decoration{annotation}.member());
    }
  }
  return readOnly.size() < block->size();
}

bool isAccessed(Instruction* variable) {
  for (const Instruction* user : variable->users()) {
    if (user->block()) return true;
  }
  return false;
}

bool isWritableStorage(Instruction* variable) {
  if (!variable->is(spv::OpVariable) || !isAccessed(variable)) return false;
  const spv::StorageClass storage = storageClass(variable);
  const Instruction* type = pointeeType(variable);
  while (type->is(spv::OpTypeArray) || type->is(spv::OpTypeRuntimeArray)) type = type->value(0);
  constexpr Word kIsNotSampled = 2;
  const bool isImage = type->is(spv::OpTypeImage) && type->literal(5) == kIsNotSampled &&
                       type->literal(1) != spv::DimSubpassData;
  const bool isBuffer =
      type->is(spv::OpTypeStruct) &&
      (storage == spv::StorageClassStorageBuffer ||
       (storage == spv::StorageClassUniform && decoration(type, spv::DecorationBufferBlock)));
  return ((isImage && storage == spv::StorageClassUniformConstant) ||
          (isBuffer && hasWritableMember(type))) &&
         !decoration(variable, spv::DecorationNonWritable);
}

}  // namespace

bool stores(const EntryPoint& entry) {
  return std::ranges::any_of(entry.instructions(), [](const Instruction* it) {
    return writesExternalMemory(it) || it->is(spv::OpAtomicLoad);
  });
}

bool mayStoreBeforeRasterizer(Module& module) {
  for (const EntryPoint& entry : entryPoints(module)) {
    if (entry.stage() >= spv::ExecutionModelFragment) continue;
    for (Instruction* global : module.globals()) {
      if (isWritableStorage(global)) return true;
    }
    if (stores(entry)) return true;
  }
  return false;
}

bool markReadOnly(Module& module) {
  bool changed = false;
  for (Instruction* global : module.globals()) {
    if (!isWritableStorage(global)) continue;
    decorate(module, global, {spv::DecorationNonWritable});
    changed = true;
  }
  return changed;
}

}  // namespace underpass::passes::prepass
