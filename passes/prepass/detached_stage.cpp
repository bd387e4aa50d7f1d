#include "passes/prepass/detached_stage.h"

#include <map>

#include "ir/error.h"
#include "ir/grammar.h"
#include "passes/edit/detach.h"
#include "passes/edit/split_accesses.h"
#include "passes/prepass/contract.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

// The size of its widest number.
Word alignmentOf(const Instruction* type, std::map<const Instruction*, Word>& known) {
  if (type->is(spv::OpTypeInt) || type->is(spv::OpTypeFloat)) return type->literal(0) / 8;
  if (!isComposite(type)) return sizeof(Address);
  if (const auto found = known.find(type); found != known.end()) return found->second;
  Word most = 1;
  for (Word i = 0; i < (type->is(spv::OpTypeStruct) ? type->size() : 1); ++i) {
    most = std::max(most, alignmentOf(elementType(type, i), known));
  }
  return known[type] = most;
}

void movePushConstants(const EntryPoint& entry, const Memory::Base& constants) {
  Module& module = entry.module();
  std::map<const Instruction*, Word> alignments;
  for (Instruction* variable : pushConstantsOf(entry)) {
    Instruction* type =
        pointerType(module, spv::StorageClassPhysicalStorageBuffer, pointeeType(variable));
    for (const Access& access : splitAccesses(module, variable, 0)) {
      Instruction* load = access.user();
      if (!access.isLoad()) unsupported(load->describe() + " does more than load a push constant");
      Builder b = Builder::before(module, load);
      Instruction* copy = b.bitcast(type, constants(b));
      module.rewrite(load, spv::OpLoad,
                     {b.access(copy, access.path), spv::MemoryAccessAlignedMask,
                      alignmentOf(load->type(), alignments)});
    }
    eraseUnusedChains(variable);
  }
  if (module.hasCapability(spv::CapabilityStoragePushConstant16)) {
    module.addCapability(spv::CapabilityStorageBuffer16BitAccess);
  }
  if (module.hasCapability(spv::CapabilityStoragePushConstant8)) {
    module.addCapability(spv::CapabilityStorageBuffer8BitAccess);
  }
}

bool isMode(const Instruction* annotation) {
  return annotation->is(spv::OpExecutionMode) || annotation->is(spv::OpExecutionModeId);
}

bool describesStage(Word mode) {
  return mode <= spv::ExecutionModeXfb ||
         (mode >= spv::ExecutionModeInputPoints && mode <= spv::ExecutionModeOutputTriangleStrip);
}

bool existsInCompute(const InterfaceItem& item) {
  const Word builtIn = item.builtIn.value_or(0);
  return builtIn == spv::BuiltInDeviceIndex || builtIn == spv::BuiltInSubgroupSize ||
         builtIn == spv::BuiltInSubgroupLocalInvocationId ||
         (builtIn >= spv::BuiltInSubgroupEqMask && builtIn <= spv::BuiltInSubgroupLtMask);
}

}  // namespace

std::vector<Instruction*> generalModes(const Function* shader) {
  std::vector<Instruction*> modes;
  for (Instruction* mode : shader->annotations()) {
    if (isMode(mode) && !describesStage(mode->literal(1))) modes.push_back(mode);
  }
  return modes;
}

std::vector<Instruction*> pushConstantsOf(const EntryPoint& entry) {
  std::vector<Instruction*> variables;
  for (const Instruction* instruction : entry.instructions()) {
    for (const Operand& operand : instruction->operands()) {
      Instruction* value = operand.value();
      if (value && value->is(spv::OpVariable) &&
          storageClass(value) == spv::StorageClassPushConstant &&
          std::ranges::count(variables, value) == 0) {
        variables.push_back(value);
      }
    }
  }
  return variables;
}

DetachedStage::DetachedStage(const EntryPoint& entry, const Memory::Base& constants, bool inCompute)
    : entry_(entry), shader_(entry.function()) {
  if (constants) movePushConstants(entry, constants);
  std::vector<InterfaceItem> items = Interface(entry).items();
  if (inCompute) std::erase_if(items, existsInCompute);
  for (const InterfaceItem& item : items) {
    const bool isUsed = item.read || item.written;
    variables_.push_back({item, isUsed ? placeOf(module(), item) : std::nullopt});
  }
  const std::vector<Instruction*> shadows = detach(module(), items);
  for (size_t i = 0; i < shadows.size(); ++i) variables_[i].shadow = shadows[i];
}

void DetachedStage::redirect(bool outputs, const Locate& locate) {
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (item.isOutput != outputs || !place) continue;
    for (const Access& access : splitAccesses(module(), shadow, item.perVertex ? 1 : 0)) {
      Instruction* user = access.user();
      Builder b = Builder::before(module(), user);
      std::span<Instruction* const> path = access.path;
      std::optional<Uint> vertex;
      if (item.perVertex) {
        vertex = asUint(b, path[0]);
        path = path.subspan(1);
      }
      const Cursor cursor = locate(b, *place, vertex).follow(item.type, path);
      if (access.isLoad()) {
        module().rewrite(user, spv::OpCopyObject, {cursor.load(user->type())});
      } else if (access.isStore() && outputs) {
        cursor.store(user->value(1));
        user->erase();
      } else if (user->is(spv::OpExtInst) && access.mayWrite() && outputs) {
        // The second result of Modf or Frexp.
        Instruction* temporary = b.localVariable(pointeeType(access.use->value()));
        access.use->set(temporary);
        b = Builder::before(module(), user->next());
        cursor.store(b.load(temporary));
      } else {
        unsupported(user->describe() + " does more than load or store an input or output");
      }
    }
    eraseUnusedChains(shadow);
  }
}

bool DetachedStage::prefersCopiedInputs() const {
  constexpr size_t kMostLoadsInPlace = 512;
  size_t loads = 0;
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (!item.isOutput && place) loads += accessesOf(shadow).size();
  }
  return loads > kMostLoadsInPlace;
}

void DetachedStage::tieInputs(Builder& b, std::optional<Word> vertices, const Locate& locate) {
  if (!vertices || !prefersCopiedInputs()) return redirect(false, locate);
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (item.isOutput || !place) continue;
    if (!item.perVertex) {
      locate(b, *place, std::nullopt).loadInto(shadow);
      continue;
    }
    for (Word i = 0; i < std::min(*vertices, elementCount(module(), pointeeType(shadow))); ++i) {
      locate(b, *place, Uint(b, i)).loadInto(b.element(shadow, i));
    }
  }
}

void DetachedStage::provide(Builder& b, spv::BuiltIn which,
                            const std::function<Instruction*()>& value) {
  for (Variable& variable : variables_) {
    if (variable.item.isOutput || variable.item.builtIn != which || !variable.item.read) continue;
    b.store(variable.shadow, b.bitcast(pointeeType(variable.shadow), value()));
    variable.isProvided = true;
  }
}

void DetachedStage::storeOutputs(const Record& record) const {
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (!item.written || !place || !record.layout.holds(*place)) continue;
    const Cursor cursor = record.at(*place);
    cursor.store(record.slot.builder().load(shadow));
  }
}

void DetachedStage::dissolve(Function* heir) const {
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (item.isOutput || !item.read || place || isProvided) continue;
    unsupported("an emulated stage cannot read " +
                spirv::enumerantName("BuiltIn", item.builtIn.value_or(0)));
  }
  for (Instruction* mode : generalModes(shader_)) {
    if (heir) mode->operand(0).set(heir);
  }
  for (Instruction* mode : shader_->annotations()) {
    if (isMode(mode)) mode->erase();
  }
  entry_.declaration()->erase();
}

}  // namespace underpass::passes::prepass
