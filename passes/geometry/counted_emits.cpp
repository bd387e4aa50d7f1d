#include "passes/geometry/counted_emits.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "ir/geometry.h"
#include "ir/types.h"
#include "passes/geometry/count_emits.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Constants that share a SpecId are one to the application, so they are frozen together.
void freeze(Module& module, const std::vector<Instruction*>& constants) {
  std::unordered_set<Word> ids;
  for (const Instruction* constant : constants) {
    if (const auto id = decoration(constant, spv::DecorationSpecId)) ids.insert(*id);
  }
  for (Instruction* global : module.globals()) {
    const std::optional<Word> id = decoration(global, spv::DecorationSpecId);
    if (!id || !ids.contains(*id)) continue;
    switch (global->op()) {
      case spv::OpSpecConstantTrue: module.rewrite(global, spv::OpConstantTrue, {}); break;
      case spv::OpSpecConstantFalse: module.rewrite(global, spv::OpConstantFalse, {}); break;
      case spv::OpSpecConstant: module.rewrite(global, spv::OpConstant, global->args()); break;
      default: continue;
    }
    removeDecoration(global, spv::DecorationSpecId);
  }
}

Function* makeCountedEmit(Module& module, const Instruction* emit, Instruction* counter,
                          Word limit) {
  Builder b = Builder::inNewFunction(module, "underpass_countedEmit", voidType(module));
  Instruction* count = b.load(counter);
  b.ifThen(b.compare(spv::OpULessThan, count, uintConstant(module, limit)), [&] {
    b.store(counter, b.apply(spv::OpIAdd, count, uintConstant(module, 1)));
    b.emit(emit->op(), nullptr, emit->args());
  });
  b.returnValue();
  return b.function();
}

bool limitEmits(const EntryPoint& entry, Word limit) {
  Module& module = entry.module();
  std::vector<Instruction*> emits = entry.instructions();
  std::erase_if(emits, [](const Instruction* instruction) { return !isEmit(instruction); });
  if (emits.empty()) return false;

  Instruction* counter = addGlobalVariable(module, "underpass_emitted", spv::StorageClassPrivate,
                                           uintType(module), uintConstant(module, 0));
  // A stream must be a constant, so it cannot be a parameter: each has a function of its own.
  std::unordered_map<const Instruction*, Function*> byStream;
  for (Instruction* emit : emits) {
    const Instruction* stream = emit->is(spv::OpEmitStreamVertex) ? emit->value(0) : nullptr;
    if (stream && !module.isGlobal(stream)) malformed("an emit's stream is not a constant");
    Function*& counted = byStream[stream];
    if (!counted) counted = makeCountedEmit(module, emit, counter, limit);
    Builder::before(module, emit).call(counted)->setLine(emit->line());
    emit->erase();
  }
  return true;
}

}  // namespace

bool lowerToCountedEmits(const EntryPoint& entry) {
  if (entry.stage() != spv::ExecutionModelGeometry) return false;
  const Word declared = geometryOf(entry).maxVerticesOut;
  const Word total = std::min(countEmits(entry).totalVertices.value_or(declared), declared);
  // Vulkan does not allow a maximum of 0. A shader that declares it still emits nothing.
  const Word maximum = std::max(total, Word{1});
  if (maximum < declared) freeze(entry.module(), specConstantsBehindTotal(entry));
  if (maximum != declared) entry.setMode(spv::ExecutionModeOutputVertices, {maximum});
  return limitEmits(entry, std::min(maximum, declared)) || maximum != declared;
}

}  // namespace underpass::passes
