#include "tools/inspect/check_translation.h"

#include <map>
#include <set>

#include "ir/annotations.h"
#include "ir/entry_point.h"
#include "ir/grammar.h"
#include "ir/spirv/reader.h"
#include "passes/optimize/dead_code.h"
#include "tools/files.h"
#include "tools/inspect/stages.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

struct Traits {
  std::set<std::string> atomicKinds;
  // By operation, since `precise` spreads to others and would make up for a loss in a total.
  std::map<spv::Op, size_t> uncontracted;
  size_t invariants = 0;
};

// Operations that GLSL spells alike, and to the same effect, are one kind.
std::string kindOfAtomic(const ir::Instruction& atomic) {
  using ir::spirv::opName;
  switch (atomic.op()) {
    case spv::OpAtomicLoad:
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIDecrement:
    case spv::OpAtomicISub: return opName(spv::OpAtomicIAdd);
    case spv::OpAtomicStore: return opName(spv::OpAtomicExchange);
    case spv::OpAtomicSMin:
    case spv::OpAtomicSMax:
    case spv::OpAtomicUMin:
    case spv::OpAtomicUMax:
      // GLSL takes the comparison from the type, and SPIR-V from the operation.
      return opName(atomic.op()) + (atomic.type()->literal(1) != 0 ? " on int" : " on uint");
    default: return opName(atomic.op());
  }
}

// The GLSL holds only what one entry point uses.
void isolateStage(ir::Module& module, std::string_view suffix) {
  for (const ir::EntryPoint& entry : ir::entryPoints(module)) {
    if (suffixOfModel(entry.stage()) != suffix) continue;
    passes::isolateEntryPoint(entry);
    return;
  }
}

Traits traitsOf(const std::vector<uint32_t>& words, std::string_view suffix) {
  const std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(words);
  ir::expandDecorationGroups(*module);
  isolateStage(*module, suffix);
  Traits traits;
  for (ir::Instruction* annotation : module->section(ir::Section::Decorations)) {
    traits.invariants += ir::Decoration::matches(annotation) &&
                         ir::Decoration{annotation}.kind() == spv::DecorationInvariant;
  }
  for (ir::Function* function : module->functions()) {
    for (const ir::Instruction* instruction : function->instructions()) {
      if (ir::spirv::opName(instruction->op()).starts_with("OpAtomic")) {
        traits.atomicKinds.insert(kindOfAtomic(*instruction));
      }
      if (ir::decoration(instruction, spv::DecorationNoContraction)) {
        ++traits.uncontracted[instruction->op()];
      }
    }
  }
  return traits;
}

void compare(const Traits& before, Traits after) {
  for (const std::string& kind : before.atomicKinds) {
    if (!after.atomicKinds.contains(kind)) throw Failure("the GLSL would lose its " + kind);
  }
  for (const std::string& kind : after.atomicKinds) {
    if (!before.atomicKinds.contains(kind)) throw Failure("the GLSL would gain an " + kind);
  }
  for (const auto& [op, count] : before.uncontracted) {
    if (after.uncontracted[op] >= count) continue;
    tell("as GLSL, " + ir::spirv::opName(op) +
         " loses NoContraction, so results may differ; --as asm keeps it");
  }
  if (after.invariants < before.invariants) {
    tell("as GLSL, a variable loses Invariant, so results may differ; --as asm keeps it");
  }
}

}  // namespace

void checkTranslation(const ShaderCode& original, const std::vector<uint32_t>& recompiled) {
  auto traits = ir::attempt([&] {
    return std::pair(traitsOf(original.words, original.suffix),
                     traitsOf(recompiled, original.suffix));
  });
  if (!traits) throw Failure(original.label + ": " + traits.error().describe());
  compare(traits->first, traits->second);
}

}  // namespace underpass::tools
