#include "passes/prepass/invariance.h"

#include <map>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/interface.h"
#include "ir/types.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

// All that can go into some variables, wherever it stands. It may find more.
class Sources {
 public:
  explicit Sources(const Module& module) : isFound_(module.header().bound) {}

  void add(Instruction* value) {
    if (!value || value->id() == 0 || isFound_[value->id()]) return;
    isFound_[value->id()] = true;
    found_.push_back(value);
  }

  const std::vector<Instruction*>& complete() {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t i = 0; i < found_.size(); ++i) follow(found_[i]);
    return found_;
  }

 private:
  void addOperands(const Instruction* instruction) {
    for (const Operand& operand : instruction->operands()) add(operand.value());
  }

  void follow(Instruction* value) {
    if (!value->hasType()) return;
    addOperands(value);
    if (value->is(spv::OpFunction)) {
      // Its results, and what it writes through its parameters.
      for (Instruction* parameter : value->asFunction()->parameters()) add(parameter);
      for (const Block* block : value->asFunction()->blocks()) {
        if (block->terminator()->is(spv::OpReturnValue)) addOperands(block->terminator());
      }
      for (Instruction* call : value->asFunction()->callers()) add(call);
      return;
    }
    if (value->is(spv::OpFunctionParameter)) add(value->function());
    if (!isPointer(value)) return;
    for (Instruction* user : value->users()) {
      if (!user->block() || user->is(spv::OpLoad) || isDebugInfo(user)) continue;
      addOperands(user);
      add(user);
    }
  }

  std::vector<bool> isFound_;
  std::vector<Instruction*> found_;
};

// Null unless it is made of floating-point numbers.
Instruction* floatOf(const Instruction* value) {
  if (!value || !value->hasType()) return nullptr;
  Instruction* type = value->type();
  while (type->is(spv::OpTypeMatrix) || type->is(spv::OpTypeVector)) type = elementType(type);
  return type->is(spv::OpTypeFloat) ? type : nullptr;
}

// The type that it computes in; null if it only moves values, or they are not floating-point.
Instruction* arithmeticOf(const Instruction* instruction) {
  const spv::Op op = instruction->op();
  if (op == spv::OpExtInst) {
    if (extendedSetOf(instruction->value(0)) != ExtendedSet::Glsl) return nullptr;
    return floatOf(instruction);
  }
  if ((op >= spv::OpConvertFToU && op <= spv::OpFConvert) ||
      (op >= spv::OpSNegate && op <= spv::OpDot) ||
      (op >= spv::OpFOrdEqual && op <= spv::OpFUnordGreaterThanEqual)) {
    Instruction* own = floatOf(instruction);
    return own ? own : floatOf(instruction->operand(0).value());
  }
  return nullptr;
}

// By type. A shader that has any must not use NoContraction.
std::map<const Instruction*, Word> fastMathDefaults(const EntryPoint& entry) {
  std::map<const Instruction*, Word> defaults;
  for (const Instruction* mode : entry.function()->annotations()) {
    if (mode->is(spv::OpExecutionModeId) &&
        mode->literal(1) == spv::ExecutionModeFPFastMathDefault) {
      defaults[mode->value(2)] = indexValue(mode->value(3)).value_or(0);
    }
  }
  return defaults;
}

}  // namespace

bool mustSpellOutInvariance(const Module& module, const Target& target) {
  if (!target.spellsOutInvariance) return false;
  for (Instruction* annotation : module.section(Section::Decorations)) {
    if (Decoration::matches(annotation) &&
        Decoration{annotation}.kind() == spv::DecorationInvariant) {
      return true;
    }
  }
  return false;
}

bool keepInvariance(const EntryPoint& entry) {
  Module& module = entry.module();
  Sources sources(module);
  const Interface interface(entry);
  bool hasAny = false;
  for (const InterfaceItem& item : interface.items()) {
    if (!item.written || !item.decoration(spv::DecorationInvariant)) continue;
    sources.add(item.variable);
    hasAny = true;
  }
  if (!hasAny) return false;
  for (const Instruction* instruction : entry.instructions()) sources.add(selectorOf(instruction));

  const Word assumptions =
      spv::FPFastMathModeNotNaNMask | spv::FPFastMathModeNotInfMask | spv::FPFastMathModeNSZMask;
  const std::map<const Instruction*, Word> defaults = fastMathDefaults(entry);
  bool changed = false;
  for (Instruction* value : sources.complete()) {
    const Instruction* type = value->block() ? arithmeticOf(value) : nullptr;
    if (!type || decoration(value, spv::DecorationNoContraction)) continue;
    changed = true;
    std::optional<Word> mode = decoration(value, spv::DecorationFPFastMathMode);
    if (!mode && defaults.empty()) {
      decorate(module, value, {spv::DecorationNoContraction});
      continue;
    }
    if (!mode) mode = defaults.contains(type) ? defaults.at(type) : 0;
    removeDecoration(value, spv::DecorationFPFastMathMode);
    decorate(module, value, {spv::DecorationFPFastMathMode, *mode & assumptions});
  }
  return changed;
}

}  // namespace underpass::passes::prepass
