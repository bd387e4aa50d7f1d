#include "passes/geometry/slice.h"

#include <algorithm>

#include "ir/access.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace underpass::passes::geometry {
namespace {

using namespace ir;

bool isOwnVariable(const Instruction* value) {
  return value->is(spv::OpVariable) && (storageClass(value) == spv::StorageClassFunction ||
                                        storageClass(value) == spv::StorageClassPrivate);
}

template <class T>
T take(std::vector<T>& stack) {
  T top = stack.back();
  stack.pop_back();
  return top;
}

}  // namespace

bool endsPrimitive(const Instruction* instruction) {
  return instruction->is(spv::OpEndPrimitive) || instruction->is(spv::OpEndStreamPrimitive);
}

bool isOpaque(const Instruction* instruction) {
  if (isDebugInfo(instruction)) return false;
  switch (instruction->op()) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpUnreachable:
    case spv::OpFunctionCall: return false;
    case spv::OpFunctionPointerCallINTEL: return true;
    case spv::OpExtInst: return extendedSetOf(instruction->value(0)) == ExtendedSet::Unknown;
    default: break;
  }
  auto isCallback = [](const Operand& operand) {
    return operand.value() && operand.value()->is(spv::OpFunction);
  };
  return instruction->isUnknown() || !instruction->next() || discardsFragment(instruction) ||
         std::ranges::any_of(instruction->operands(), isCallback);
}

Slice::Slice(Function* entry) {
  const std::vector<Function*> functions = callTree(entry);
  for (const Function* function : functions) bodies_.try_emplace(function, function);
  std::vector<Instruction*> effects;
  for (const Function* function : functions) {
    for (const Regions::Place& place : body(function).regions.places()) {
      for (Instruction* instruction : place.block->body()) {
        if (instruction->is(spv::OpFunctionCall)) {
          bodies_.at(Call{instruction}.callee()).callers.push_back(instruction);
        } else if (isEmit(instruction) || endsPrimitive(instruction) || isOpaque(instruction)) {
          effects.push_back(instruction);
        }
      }
    }
  }
  for (Instruction* effect : effects) {
    markEmitting(regionOf(effect));
    need(effect);
  }

  while (!pending_.empty() || !pendingRegions_.empty() || !pendingReturns_.empty()) {
    if (!pending_.empty()) {
      needInputsOf(take(pending_));
    } else if (!pendingReturns_.empty()) {
      for (const Regions::Place& place :
           body(take(pendingReturns_)->asFunction()).regions.places()) {
        if (place.block->terminator()->is(spv::OpReturnValue)) need(place.block->terminator());
      }
    } else {
      const Region* region = take(pendingRegions_);
      for (const Instruction* terminator : region->terminators) {
        if (Instruction* selector = selectorOf(terminator)) needValue(selector);
      }
      for (const Region* child : region->children) {
        if (child->leaks) needRegion(child);
      }
      if (region->parent) {
        needRegion(region->parent);
      } else {
        for (Instruction* call : body(region->function).callers) need(call);
      }
    }
  }
  for (auto& [function, body] : bodies_) listSteps(body);
}

const Regions::Place* Slice::placeOf(const Instruction* instruction) const {
  const auto found = bodies_.find(instruction->function());
  return found == bodies_.end() ? nullptr : found->second.regions.find(instruction->block());
}

// Null for what is outside blocks or cannot run.
const Region* Slice::regionOf(const Instruction* instruction) const {
  const Regions::Place* place = placeOf(instruction);
  if (!place) return nullptr;
  return instruction->next() ? place->ofBody : place->ofTerminator;
}

void Slice::markEmitting(const Region* region) {
  std::vector<const Region*> pending{region};
  while (!pending.empty()) {
    const Region* next = take(pending);
    if (!emitting_.insert(next).second) continue;
    if (next->parent) {
      pending.push_back(next->parent);
    } else {
      for (const Instruction* call : body(next->function).callers) {
        pending.push_back(regionOf(call));
      }
    }
  }
}

void Slice::need(Instruction* instruction) {
  if (needed_.insert(instruction).second) pending_.push_back(instruction);
}

void Slice::needRegion(const Region* region) {
  if (region && neededRegions_.insert(region).second) pendingRegions_.push_back(region);
}

void Slice::needValue(Instruction* value) {
  need(value);
  if (!value->is(spv::OpFunctionCall) || !placeOf(value)) return;
  Function* callee = Call{value}.callee();
  if (neededResults_.insert(callee).second) pendingReturns_.push_back(callee);
}

// Variables and the parameters that they are passed to are tracked together or not at all.
void Slice::needMemory(Instruction* pointer) {
  std::vector<Instruction*> roots;
  bool isUnderstood = true;
  const size_t group = groups_.size();
  auto addRoot = [&](Instruction* root) {
    const auto [entry, isNew] = groups_.emplace(root, group);
    if (isNew) roots.push_back(root);
    // An earlier group would have reached this one, had it been able to follow every pointer.
    isUnderstood &= entry->second == group;
  };
  addRoot(originOf(pointer).root);

  std::vector<Instruction*> writes;
  for (size_t i = 0; i < roots.size(); ++i) {
    Instruction* root = roots[i];
    if (root->is(spv::OpFunctionParameter) && bodies_.contains(root->function())) {
      for (Instruction* call : body(root->function()).callers) {
        addRoot(originOf(Call{call}.argumentFor(root)).root);
      }
    } else if (!isOwnVariable(root)) {
      isUnderstood = false;
      continue;
    }
    for (const Access& access : accessesOf(root)) {
      Instruction* user = access.user();
      if (!access.mayWrite() || (user->function() && !placeOf(user))) continue;
      if (access.isStore() || user->is(spv::OpCopyMemory)) {
        writes.push_back(user);
      } else if (user->is(spv::OpFunctionCall)) {
        addRoot(Call{user}.parameterFor(*access.use));
      } else {
        isUnderstood = false;
      }
    }
  }
  if (!isUnderstood) return;
  for (Instruction* root : roots) {
    tracked_.insert(root);
    if (root->is(spv::OpVariable)) need(root);
  }
  for (Instruction* write : writes) need(write);
}

void Slice::needInputsOf(Instruction* instruction) {
  if (instruction->is(spv::OpFunctionParameter) && bodies_.contains(instruction->function())) {
    for (Instruction* call : body(instruction->function()).callers) {
      needValue(Call{call}.argumentFor(instruction));
    }
  }
  const Region* region = regionOf(instruction);
  if (!region) return;
  needRegion(region);

  switch (instruction->op()) {
    case spv::OpPhi:
      for (size_t i = 0; i < instruction->size(); i += 2) {
        needValue(instruction->value(i));
        needRegion(regionOf(instruction->value(i + 1)->asBlock()->terminator()));
      }
      return;
    case spv::OpLoad: needMemory(instruction->value(0)); break;
    case spv::OpCopyMemory: needMemory(instruction->value(1)); break;
    case spv::OpVariable:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpStore:
    case spv::OpReturnValue:
    case spv::OpEmitStreamVertex:
    case spv::OpEndStreamPrimitive: break;
    default:
      if (!isComputation(instruction)) return;
  }
  for (const Operand& operand : instruction->operands()) {
    if (operand.value()) needValue(operand.value());
  }
}

void Slice::listSteps(Body& body) const {
  for (const Regions::Place& place : body.regions.places()) {
    Body::Block& block = body.blocks.emplace_back();
    for (Instruction* instruction : place.block->body()) {
      if (!contains(instruction) || !instruction->next()) continue;
      (instruction->is(spv::OpPhi) ? block.phis : block.steps).push_back(instruction);
      if (instruction->is(spv::OpVariable)) body.variables.push_back(instruction->id());
      bool isTemporary = instruction->id() != 0;
      for (const Instruction* user : instruction->users()) {
        isTemporary &= user->block() == place.block && !user->is(spv::OpPhi);
      }
      if (isTemporary) block.temporaries.push_back(instruction->id());
    }
    std::ranges::sort(block.temporaries);
  }
  std::ranges::sort(body.variables);
}

}  // namespace underpass::passes::geometry
