#include "passes/optimize/dead_code.h"

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/interface.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Mark and sweep, so that cycles of phis go too.
class Collector {
 public:
  Collector(Module& module, bool keepBodies)
      : module_(module), keepBodies_(keepBodies), live_(module.header().bound) {}

  bool run() {
    markRoots();
    while (!pending_.empty()) {
      Instruction* next = pending_.back();
      pending_.pop_back();
      markNeeds(next);
    }
    return sweep();
  }

 private:
  bool isLive(const Instruction* value) const { return live_[value->id()]; }

  void mark(Instruction* instruction) {
    if (instruction->id() != 0) {
      if (isLive(instruction)) return;
      live_[instruction->id()] = true;
    }
    pending_.push_back(instruction);
  }

  void markRoots() {
    const std::vector<EntryPoint> entries = entryPoints(module_);
    for (const EntryPoint& entry : entries) {
      mark(entry.function());
      for (Instruction* variable : entry.interfaceList()) {
        if (isInterfaceVariable(variable)) mark(variable);
      }
    }
    if (entries.empty()) {
      for (Function* function : module_.functions()) mark(function);
    }
    for (size_t i = 0; i < static_cast<size_t>(Section::Functions); ++i) {
      for (Instruction* instruction : module_.section(static_cast<Section>(i))) {
        if (isRoot(instruction)) mark(instruction);
      }
    }
  }

  static bool isRoot(const Instruction* instruction) {
    if (instruction->isAnnotation() || instruction->is(spv::OpEntryPoint) ||
        instruction->is(spv::OpTypeForwardPointer)) {
      return false;
    }
    // A constant decorated WorkgroupSize takes effect without being used.
    return !isPure(instruction) || isSpecConstant(instruction) ||
           (isConstant(instruction) && decoration(instruction, spv::DecorationBuiltIn));
  }

  void markOperands(const Instruction* instruction) {
    for (const Operand& operand : instruction->operands()) {
      if (operand.value()) mark(operand.value());
    }
  }

  void markNeeds(Instruction* instruction) {
    if (instruction->hasType()) mark(instruction->type());
    if (Function* owner = instruction->function()) mark(owner);
    markOperands(instruction);
    for (const Instruction* annotation : instruction->annotations()) markOperands(annotation);
    if (!instruction->is(spv::OpFunction)) return;

    Function* function = instruction->asFunction();
    for (Instruction* parameter : function->parameters()) mark(parameter);
    for (Instruction* trailing : function->epilogue()) mark(trailing);
    for (Block* block : function->blocks()) {
      mark(block);
      for (Instruction* inner : block->body()) markInFunction(inner);
    }
  }

  void markInFunction(Instruction* instruction) {
    if (keepBodies_ || (!isPure(instruction) && !isDebugInfo(instruction))) {
      return mark(instruction);
    }
    if (!isDebugInfo(instruction)) return;
    // It stays only if the local values that it describes do.
    mark(instruction->type());
    for (const Operand& operand : instruction->operands()) {
      if (operand.value() && !operand.value()->block()) mark(operand.value());
    }
  }

  bool isDead(const Instruction* instruction) const {
    if (instruction->id() == 0) {
      return instruction->is(spv::OpTypeForwardPointer) && !isLive(instruction->value(0));
    }
    if (isLive(instruction)) return false;
    if (!isDebugInfo(instruction)) return true;
    for (const Operand& operand : instruction->operands()) {
      if (operand.value() && !isLive(operand.value())) return true;
    }
    return false;
  }

  bool sweep() {
    bool changed = false;
    auto sweepList = [&](const InstructionList& list) {
      for (Instruction* instruction : list) {
        if (!isDead(instruction)) continue;
        instruction->erase();
        changed = true;
      }
    };
    for (const EntryPoint& entry : entryPoints(module_)) {
      std::vector<Instruction*> listed = entry.interfaceList();
      if (std::erase_if(listed, [&](Instruction* variable) { return !isLive(variable); }) > 0) {
        entry.setInterfaceList(listed);
      }
    }
    for (Function* function : module_.functions()) {
      if (!isLive(function)) {
        function->eraseWithBody();
        changed = true;
      } else if (!keepBodies_) {
        for (const Block* block : function->blocks()) sweepList(block->body());
      }
    }
    sweepList(module_.globals());
    return changed;
  }

  Module& module_;
  bool keepBodies_;
  std::vector<bool> live_;
  std::vector<Instruction*> pending_;
};

}  // namespace

bool removeDeadCode(Module& module) { return Collector(module, false).run(); }

bool removeUnusedGlobals(Module& module) { return Collector(module, true).run(); }

void removeDebugInfo(Module& module) {
  auto sweep = [](const InstructionList& list) {
    for (Instruction* instruction : list) {
      if (isDebugInfo(instruction) && !instruction->isUnknown()) instruction->erase();
    }
  };
  for (const Function* function : module.functions()) {
    for (const Block* block : function->blocks()) sweep(block->body());
    sweep(function->epilogue());
  }
  sweep(module.globals());
}

bool isolateEntryPoint(const EntryPoint& entry) {
  bool changed = false;
  for (const EntryPoint& other : entryPoints(entry.module())) {
    if (other.declaration() == entry.declaration()) continue;
    if (other.function() != entry.function()) removeDecorations(other.function());
    other.declaration()->erase();
    changed = true;
  }
  if (changed) removeUnusedGlobals(entry.module());
  return changed;
}

}  // namespace underpass::passes
