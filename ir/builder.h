#pragma once

#include <functional>
#include <string_view>

#include "ir/module.h"

namespace underpass::ir {

// A cursor that inserts instructions and works out their types.
class Builder {
 public:
  // Before a terminator means before its merge instruction too.
  static Builder before(Module& module, Instruction* instruction);
  static Builder atStart(Module& module, Block* block);
  static Builder atEnd(Module& module, Block* block);
  // Adds a function, and starts in its first block. The caller ends it with `returnValue`.
  static Builder inNewFunction(Module& module, std::string_view name, Instruction* resultType,
                               const std::vector<Instruction*>& parameterTypes = {});

  Module& module() const { return *module_; }
  Block* block() const { return block_; }
  Function* function() const { return block_->function(); }
  Instruction* parameter(size_t index) const;

  Instruction* emit(spv::Op op, Instruction* type, const Args& args = {});
  // An operation whose result has the type of its first operand.
  Instruction* apply(spv::Op op, Instruction* a, Instruction* b = nullptr);
  Instruction* compare(spv::Op op, Instruction* a, Instruction* b);
  Instruction* select(Instruction* condition, Instruction* ifTrue, Instruction* ifFalse);
  Instruction* glsl(Word operation, Instruction* type, const Args& args);
  // Reinterprets a number, if it is not of this type already.
  Instruction* bitcast(Instruction* type, Instruction* value);

  // `extract` takes a scalar as its own component 0, and `vector` gives a lone component back.
  Instruction* extract(Instruction* composite, Word index);
  Instruction* vector(const std::vector<Instruction*>& components);
  Instruction* splat(Instruction* scalar, Word count);

  Instruction* localVariable(Instruction* type);
  // An empty path gives `pointer` back.
  Instruction* access(Instruction* pointer, const std::vector<Instruction*>& path);
  Instruction* element(Instruction* pointer, Word index);
  Instruction* load(Instruction* pointer);
  void store(Instruction* pointer, Instruction* value);

  Instruction* call(Function* callee, const std::vector<Instruction*>& arguments = {});
  void returnValue(Instruction* value = nullptr);

  // Control flow, for the end of an unfinished block: in a function of our own. `body` may end its
  // block itself, with OpKill for example.
  void ifThen(Instruction* condition, const std::function<void()>& body);
  void loopWhile(const std::function<Instruction*()>& condition, const std::function<void()>& body);

 private:
  Builder(Module& module, Block* block, Instruction* before)
      : module_(&module), block_(block), before_(before) {}

  Block* newBlock() const;
  void enter(Block* block);
  void branchUnlessEnded(Block* target);

  Module* module_;
  Block* block_;
  Instruction* before_;
};

Instruction* addGlobalVariable(Module& module, std::string_view name, spv::StorageClass storage,
                               Instruction* type, Instruction* initializer = nullptr);

}  // namespace underpass::ir
