#include "passes/debug/workarounds.h"

#include <algorithm>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/interface.h"
#include "ir/types.h"
#include "passes/optimize/fold_constants.h"
#include "passes/optimize/specialize.h"

namespace underpass::passes {

using namespace ir;

namespace {

// Such a shader runs once per sample, even if the code that reads the input never does.
bool readsPerSampleInput(const EntryPoint& entry) {
  if (entry.stage() != spv::ExecutionModelFragment) return false;
  const Interface interface(entry);
  return std::ranges::any_of(interface.items(), [](const InterfaceItem& item) {
    const Word builtIn = item.builtIn.value_or(spv::BuiltInMax);
    return item.read && (builtIn == spv::BuiltInSampleId || builtIn == spv::BuiltInSamplePosition ||
                         item.decoration(spv::DecorationSample));
  });
}

// A WorkgroupSize constant overrides both modes. This makes all agree, in the plainest form.
void spellOutLocalSize(const EntryPoint& entry) {
  Instruction* byId = nullptr;
  for (Instruction* annotation : entry.function()->annotations()) {
    if (annotation->is(spv::OpExecutionModeId) &&
        annotation->literal(1) == spv::ExecutionModeLocalSizeId) {
      byId = annotation;
    }
  }
  if (!byId && !entry.mode(spv::ExecutionModeLocalSize)) return;

  Args size = byId ? byId->args(2) : Args{};
  for (const Instruction* global : entry.module().globals()) {
    if (isConstant(global) &&
        decoration(global, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
      size = global->args();
    }
  }
  if (size.size() != 3) return;
  for (Arg& extent : size) {
    const std::optional<Word> known = indexValue(extent.value);
    if (!known) return;
    extent = *known;
  }
  if (byId) byId->erase();
  entry.setMode(spv::ExecutionModeLocalSize, size);
}

}  // namespace

bool dropRelaxedPrecision(const EntryPoint& entry) {
  bool changed = false;
  for (Instruction* annotation : entry.module().section(Section::Decorations)) {
    if (Decoration::matches(annotation) &&
        Decoration{annotation}.kind() == spv::DecorationRelaxedPrecision) {
      annotation->erase();
      changed = true;
    }
  }
  return changed;
}

bool makePositionInvariant(const EntryPoint& entry) {
  const Interface interface(entry);
  const InterfaceItem* position = interface.output(spv::BuiltInPosition);
  if (!position || !position->written || position->decoration(spv::DecorationInvariant)) {
    return false;
  }
  if (!position->member) {
    decorate(entry.module(), position->variable, {spv::DecorationInvariant});
    return true;
  }
  Instruction* block = pointeeType(position->variable);
  if (position->perVertex) block = elementType(block);
  entry.module().add(Section::Decorations, spv::OpMemberDecorate, nullptr,
                     {block, *position->member, spv::DecorationInvariant});
  return true;
}

bool foldSpecConstants(const EntryPoint& entry) {
  if (!freezeSpecConstants(entry.module())) return false;
  spellOutLocalSize(entry);
  if (!readsPerSampleInput(entry)) foldConstants(entry.module());
  return true;
}

}  // namespace underpass::passes
