#include "passes/edit/insert_code.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/types.h"

namespace underpass::passes {

using namespace ir;

namespace {

Function* makeHelper(Module& module, std::string_view name, const Code& code) {
  Builder b = Builder::inNewFunction(module, name, voidType(module));
  code(b);
  b.returnValue();
  return b.function();
}

}  // namespace

void runAtEntry(const EntryPoint& entry, std::string_view name, const Code& code) {
  Function* helper = makeHelper(entry.module(), name, code);
  Builder::atStart(entry.module(), entry.function()->entryBlock()).call(helper);
}

void runAtOutput(const EntryPoint& entry, std::string_view name, const Code& code) {
  std::vector<Instruction*> places;
  if (entry.stage() == spv::ExecutionModelGeometry) {
    for (Instruction* instruction : entry.instructions()) {
      if (isEmit(instruction)) places.push_back(instruction);
      if (instruction->isUnknown() && !instruction->hasType()) {
        unsupported(instruction->describe() + " is newer than this build and may emit a vertex");
      }
    }
  } else {
    for (const Block* block : entry.function()->blocks()) {
      Instruction* end = block->terminator();
      const bool mayReturn = end->isUnknown() && block->successors().empty();
      if (end->is(spv::OpReturn) || mayReturn) places.push_back(end);
    }
  }
  Function* helper = makeHelper(entry.module(), name, code);
  for (Instruction* place : places) Builder::before(entry.module(), place).call(helper);
}

Instruction* builtInInput(Builder& b, const Interface& interface, spv::BuiltIn builtIn,
                          Instruction* type) {
  const InterfaceItem* item = interface.input(builtIn);
  if (!item) return addBuiltIn(b.module(), spv::StorageClassInput, builtIn, type);
  return item->member ? b.element(item->variable, *item->member) : item->variable;
}

Instruction* addBuiltIn(Module& module, spv::StorageClass storage, spv::BuiltIn builtIn,
                        Instruction* type) {
  const std::string name = "underpass_" + spirv::enumerantName("BuiltIn", builtIn) +
                           (storage == spv::StorageClassInput ? "In" : "Out");
  Instruction* variable = addGlobalVariable(module, name, storage, type);
  decorate(module, variable, {spv::DecorationBuiltIn, builtIn});
  return variable;
}

}  // namespace underpass::passes
