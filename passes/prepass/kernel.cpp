#include "passes/prepass/kernel.h"

#include "ir/grammar.h"
#include "passes/edit/detach.h"
#include "passes/edit/split_accesses.h"
#include "passes/prepass/capabilities.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

Instruction* addLaunch(Module& module) {
  const Args members(sizeof(Launch) / 4, uintType(module));
  Instruction* block = module.add(Section::Globals, spv::OpTypeStruct, nullptr, members);
  setName(module, block, "underpass_Launch");
  decorate(module, block, {spv::DecorationBlock});
  for (Word i = 0; i < members.size(); ++i) {
    module.add(Section::Decorations, spv::OpMemberDecorate, nullptr,
               {block, i, spv::DecorationOffset, 4 * i});
  }
  return addGlobalVariable(module, "underpass_launch", spv::StorageClassPushConstant, block);
}

Instruction* addressIn(Builder& b, Instruction* launch, size_t offset) {
  const auto first = static_cast<Word>(offset / 4);
  return b.vector({b.load(b.element(launch, first)), b.load(b.element(launch, first + 1))});
}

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

// The layer's own values take their place, and the application's are read from a copy.
void movePushConstants(Module& module, Instruction* launch) {
  std::map<const Instruction*, Word> alignments;
  for (Instruction* global : module.globals()) {
    if (global == launch || !global->is(spv::OpVariable) ||
        storageClass(global) != spv::StorageClassPushConstant) {
      continue;
    }
    Instruction* type =
        pointerType(module, spv::StorageClassPhysicalStorageBuffer, pointeeType(global));
    for (const Access& access : splitAccesses(module, global, 0)) {
      Instruction* load = access.user();
      if (!access.isLoad()) unsupported(load->describe() + " does more than load a push constant");
      Builder b = Builder::before(module, load);
      Instruction* copy = b.bitcast(type, addressIn(b, launch, offsetof(Launch, constants)));
      module.rewrite(load, spv::OpLoad,
                     {b.access(copy, access.path), spv::MemoryAccessAlignedMask,
                      alignmentOf(load->type(), alignments)});
    }
    eraseUnusedChains(global);
  }
  if (module.hasCapability(spv::CapabilityStoragePushConstant16)) {
    module.addCapability(spv::CapabilityStorageBuffer16BitAccess);
  }
  if (module.hasCapability(spv::CapabilityStoragePushConstant8)) {
    module.addCapability(spv::CapabilityStorageBuffer8BitAccess);
  }
}

bool describesStage(Word mode) {
  return mode <= spv::ExecutionModeXfb ||
         (mode >= spv::ExecutionModeInputPoints && mode <= spv::ExecutionModeOutputTriangleStrip);
}

}  // namespace

Kernel::Kernel(Stage& stage, bool isShared)
    : stage_(stage),
      shader_(stage.entry.function()),
      launch_(addLaunch(module())),
      heap_(
          module(), [this](Builder& b) { return addressIn(b, launch_, offsetof(Launch, heap)); },
          true, isShared) {
  movePushConstants(module(), launch_);
  const std::vector<InterfaceItem> items = Interface(stage.entry).items();
  for (const InterfaceItem& item : items) {
    const bool isUsed = item.read || item.written;
    variables_.push_back({item, isUsed ? placeOf(module(), item) : std::nullopt});
  }
  // Compute shaders have these too.
  std::erase_if(variables_, [](const Variable& variable) {
    const Word builtIn = variable.item.builtIn.value_or(0);
    return builtIn == spv::BuiltInDeviceIndex || builtIn == spv::BuiltInSubgroupSize ||
           builtIn == spv::BuiltInSubgroupLocalInvocationId ||
           (builtIn >= spv::BuiltInSubgroupEqMask && builtIn <= spv::BuiltInSubgroupLtMask);
  });
  std::vector<InterfaceItem> detached;
  detached.reserve(variables_.size());
  for (const Variable& variable : variables_) detached.push_back(variable.item);
  const std::vector<Instruction*> shadows = detach(module(), detached);
  for (size_t i = 0; i < shadows.size(); ++i) variables_[i].shadow = shadows[i];
}

Uint Kernel::launch(Builder& b, size_t offset) const {
  return {b, b.load(b.element(launch_, static_cast<Word>(offset / 4)))};
}

Uint Kernel::state(Builder& b, size_t offset) const {
  return heap_.loadWord(launch(b, offsetof(Launch, state)) + static_cast<Word>(offset / 4));
}

Uint Kernel::stream(Builder& b, uint which, size_t offset) const {
  return state(b, offsetof(State, streams) + which * sizeof(Stream) + offset);
}

Instruction* Kernel::builtIn(Builder& b, spv::BuiltIn which) const {
  Instruction* type = vectorType(module(), uintType(module()), 3);
  return b.load(addBuiltIn(module(), spv::StorageClassInput, which, type));
}

void Kernel::redirect(bool outputs, const Locate& locate) {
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
        module().rewrite(user, spv::OpCopyObject, {heap_.load(cursor, user->type())});
      } else if (access.isStore() && outputs) {
        heap_.store(cursor, user->value(1));
        user->erase();
      } else if (user->is(spv::OpExtInst) && access.mayWrite() && outputs) {
        // The second result of Modf or Frexp.
        Instruction* temporary = b.localVariable(pointeeType(access.use->value()));
        access.use->set(temporary);
        b = Builder::before(module(), user->next());
        heap_.store(cursor, b.load(temporary));
      } else {
        unsupported(user->describe() + " does more than load or store an input or output");
      }
    }
    eraseUnusedChains(shadow);
  }
}

void Kernel::provide(Builder& b, spv::BuiltIn which, const std::function<Instruction*()>& value) {
  for (Variable& variable : variables_) {
    if (variable.item.isOutput || variable.item.builtIn != which || !variable.item.read) continue;
    b.store(variable.shadow, b.bitcast(pointeeType(variable.shadow), value()));
    variable.isProvided = true;
  }
}

void Kernel::storeOutputs(Uint record, const Layout& layout) const {
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (!item.written || !place || !layout.holds(*place)) continue;
    heap_.store(Cursor::at(record, layout, *place), record.builder().load(shadow));
  }
}

void Kernel::wrap(uint grid, const Body& body, std::optional<Word> groupSize) {
  Builder b = Builder::inNewFunction(module(), "underpass_kernel", voidType(module()));
  Instruction* id =
      builtIn(b, groupSize ? spv::BuiltInWorkgroupId : spv::BuiltInGlobalInvocationId);
  const Uint rowStart = Uint(b, b.extract(id, 1)) * (kGroupsPerRow * (groupSize ? 1 : kGroupSize));
  const Uint number = Uint(b, b.extract(id, 0)) + rowStart;
  const Uint count = state(b, offsetof(State, grids) + grid * sizeof(Grid) + offsetof(Grid, count));
  b.ifThen(number.isBelow(count), [&] {
    // Without multiview, which the layer's caller has ruled out.
    provide(b, spv::BuiltInViewIndex, [&] { return uintConstant(module(), 0); });
    body(b, number);
  });
  b.returnValue();
  for (const auto& [item, place, shadow, isProvided] : variables_) {
    if (item.isOutput || !item.read || place || isProvided) continue;
    unsupported("an emulated stage cannot read " +
                spirv::enumerantName("BuiltIn", item.builtIn.value_or(0)));
  }
  becomeCompute(b.function(), groupSize.value_or(kGroupSize));
  stage_.note(kStreamsPass, "runs in compute");
}

void Kernel::becomeCompute(Function* main, Word groupSize) const {
  for (Instruction* mode : shader_->annotations()) {
    if (!mode->is(spv::OpExecutionMode) && !mode->is(spv::OpExecutionModeId)) continue;
    if (describesStage(mode->literal(1))) {
      mode->erase();
    } else {
      mode->operand(0).set(main);
    }
  }
  EntryPoint& entry = stage_.entry;
  entry.declaration()->erase();
  entry = EntryPoint::add(module(), spv::ExecutionModelGLCompute, main, "main");
  entry.setMode(spv::ExecutionModeLocalSize, {groupSize, 1, 1});
  dropGraphicsCapabilities(module());
}

}  // namespace underpass::passes::prepass
