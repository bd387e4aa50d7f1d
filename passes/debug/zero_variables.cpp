#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/access.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/debug/workarounds.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/interface_vectors.h"

namespace underpass::passes {

using namespace ir;

namespace {

using Types = std::unordered_set<const Instruction*>;

// Without the capability, a narrow number may be stored but can be no constant.
bool allowsConstants(const Module& module, const Instruction* number) {
  const bool isFloat = number->is(spv::OpTypeFloat);
  switch (number->literal(0)) {
    case 8: return !isFloat && module.hasCapability(spv::CapabilityInt8);
    case 16: return module.hasCapability(isFloat ? spv::CapabilityFloat16 : spv::CapabilityInt16);
    default: return true;
  }
}

Types typesWithZero(Module& module) {
  Types types;
  auto hasZero = [&](const Operand& part) { return types.contains(part.value()); };
  for (const Instruction* type : module.globals()) {
    const bool isNumber = type->is(spv::OpTypeInt) || type->is(spv::OpTypeFloat);
    if (type->is(spv::OpTypeBool) || (isNumber && allowsConstants(module, type)) ||
        (type->is(spv::OpTypeStruct) ? std::ranges::all_of(type->operands(), hasZero)
                                     : isComposite(type) && hasZero(type->operand(0)))) {
      types.insert(type);
    }
  }
  return types;
}

bool needsZero(const Instruction* value, const Types& types) {
  return value->is(spv::OpUndef) && types.contains(value->type()) && !value->uses().empty() &&
         !value->isPinned();
}

bool needsInitializer(Instruction* value, spv::StorageClass storage, const Types& types) {
  return value->is(spv::OpVariable) && value->size() == 1 && storageClass(value) == storage &&
         types.contains(pointeeType(value)) && !accessesOf(value).empty();
}

bool zeroGlobals(Module& module, const Types& types) {
  bool changed = false;
  // The module's own null constant may come too late.
  std::unordered_map<const Instruction*, Instruction*> zeros;
  auto zeroBefore = [&](Instruction* global, Instruction* type) {
    Instruction*& zero = zeros[type];
    if (!zero) {
      zero = module.create(spv::OpConstantNull, type);
      module.globals().insert(global, zero);
    }
    return zero;
  };
  for (Instruction* global : module.globals()) {
    if (needsZero(global, types)) {
      global->replaceUsesWith(zeroBefore(global, global->type()));
      global->erase();
      changed = true;
    } else if (needsInitializer(global, spv::StorageClassPrivate, types)) {
      module.rewrite(global, spv::OpVariable,
                     {spv::StorageClassPrivate, zeroBefore(global, pointeeType(global))});
      changed = true;
    }
  }
  return changed;
}

bool zeroLocals(const EntryPoint& entry, const Types& types) {
  Module& module = entry.module();
  bool changed = false;
  for (Instruction* local : entry.instructions()) {
    if (needsZero(local, types)) {
      local->replaceUsesWith(nullConstant(module, local->type()));
      local->erase();
      changed = true;
    } else if (needsInitializer(local, spv::StorageClassFunction, types)) {
      module.rewrite(local, spv::OpVariable,
                     {spv::StorageClassFunction, nullConstant(module, pointeeType(local))});
      changed = true;
    }
  }
  return changed;
}

// A built-in that is never written has a default, or is switched off. For those that are not
// listed, such as the sample mask and point size, zero would hide what is drawn.
bool isBuiltInToZero(const Module& module, const InterfaceItem& item) {
  if (!item.builtIn || !item.written) return false;
  switch (*item.builtIn) {
    case spv::BuiltInPosition:
    case spv::BuiltInLayer:
    case spv::BuiltInViewportIndex:
    case spv::BuiltInPrimitiveId: return true;
    case spv::BuiltInClipDistance: return module.hasCapability(spv::CapabilityClipDistance);
    case spv::BuiltInCullDistance: return module.hasCapability(spv::CapabilityCullDistance);
    default: return false;
  }
}

bool zeroOutputs(const EntryPoint& entry) {
  // Invocations share all outputs of task and mesh shaders, and a control shader's patch outputs.
  const std::string stage = stageName(entry.stage());
  if (stage == "task" || stage == "mesh") return false;
  const bool isControl = entry.stage() == spv::ExecutionModelTessellationControl;
  auto isOwnAndUndefined = [&](const InterfaceItem& item) {
    return item.isOutput && item.perVertex == isControl && item.variable->size() == 1;
  };

  Module& module = entry.module();
  const Interface interface(entry);
  std::vector<InterfaceVector> vectors = vectorsOf(module, interface);
  std::erase_if(vectors, [&](const auto& vector) { return !isOwnAndUndefined(*vector.item); });
  std::vector<const InterfaceItem*> builtIns;
  for (const InterfaceItem& item : interface.items()) {
    if (isOwnAndUndefined(item) && isBuiltInToZero(module, item)) builtIns.push_back(&item);
  }
  if (vectors.empty() && builtIns.empty()) return false;

  // Stores, because drivers have been careless with initializers on outputs.
  runAtEntry(entry, "underpass_zero_outputs", [&](Builder& b) {
    Instruction* vertex =
        isControl ? b.load(builtInInput(b, interface, spv::BuiltInInvocationId, intType(module)))
                  : nullptr;
    for (const InterfaceVector& vector : vectors) {
      vector.store(b, nullConstant(module, vector.type32(module)), vertex);
    }
    for (const InterfaceItem* item : builtIns) {
      Instruction* pointer = pointerTo(b, *item, vertex);
      b.store(pointer, nullConstant(module, item->type));
    }
  });
  return true;
}

}  // namespace

bool zeroVariables(const EntryPoint& entry) {
  Module& module = entry.module();
  const Types types = typesWithZero(module);
  bool changed = zeroGlobals(module, types);
  changed |= zeroLocals(entry, types);
  changed |= zeroOutputs(entry);
  return changed;
}

}  // namespace underpass::passes
