#include "ir/builder.h"

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "ir/types.h"

namespace underpass::ir {

Builder Builder::before(Module& module, Instruction* instruction) {
  Block* block = instruction->block();
  if (!block) malformed(instruction->describe() + " is outside any block");
  if (instruction == block->terminator() && block->merge()) instruction = block->merge();
  return {module, block, instruction};
}

Builder Builder::atStart(Module& module, Block* block) {
  return {module, block, block->firstInsertionPoint()};
}

Builder Builder::atEnd(Module& module, Block* block) { return {module, block, nullptr}; }

Builder Builder::inNewFunction(Module& module, std::string_view name, Instruction* resultType,
                               const std::vector<Instruction*>& parameterTypes) {
  const Args args{spv::FunctionControlMaskNone, functionType(module, resultType, parameterTypes)};
  Function* function =
      module.add(Section::Functions, spv::OpFunction, resultType, args)->asFunction();
  setName(module, function, name);
  for (Instruction* type : parameterTypes) {
    function->parameters().append(module.create(spv::OpFunctionParameter, type));
  }
  function->blockList().append(module.create(spv::OpLabel, nullptr));
  function->epilogue().append(module.create(spv::OpFunctionEnd, nullptr));
  return atEnd(module, function->entryBlock());
}

Instruction* Builder::parameter(size_t index) const {
  for (Instruction* parameter : function()->parameters()) {
    if (index-- == 0) return parameter;
  }
  internalError(function()->describe() + " has too few parameters");
}

Instruction* Builder::emit(spv::Op op, Instruction* type, const Args& args) {
  Instruction* instruction = module_->create(op, type, args);
  block_->body().insert(before_, instruction);
  return instruction;
}

Instruction* Builder::apply(spv::Op op, Instruction* a, Instruction* b) {
  return emit(op, a->type(), b ? Args{a, b} : Args{a});
}

Instruction* Builder::compare(spv::Op op, Instruction* a, Instruction* b) {
  return emit(op, vectorType(*module_, boolType(*module_), componentCount(a->type())), {a, b});
}

Instruction* Builder::select(Instruction* condition, Instruction* ifTrue, Instruction* ifFalse) {
  return emit(spv::OpSelect, ifTrue->type(), {condition, ifTrue, ifFalse});
}

Instruction* Builder::glsl(Word operation, Instruction* type, const Args& args) {
  Args all{module_->importSet("GLSL.std.450"), operation};
  all.insert(all.end(), args.begin(), args.end());
  return emit(spv::OpExtInst, type, all);
}

Instruction* Builder::bitcast(Instruction* type, Instruction* value) {
  return value->type() == type ? value : emit(spv::OpBitcast, type, {value});
}

Instruction* Builder::extract(Instruction* composite, Word index) {
  if (index == 0 && !isComposite(composite->type())) return composite;
  return emit(spv::OpCompositeExtract, elementType(composite->type(), index), {composite, index});
}

Instruction* Builder::vector(const std::vector<Instruction*>& components) {
  if (components.size() == 1) return components[0];
  Instruction* type =
      vectorType(*module_, components[0]->type(), static_cast<Word>(components.size()));
  return emit(spv::OpCompositeConstruct, type, Args(components.begin(), components.end()));
}

Instruction* Builder::splat(Instruction* scalar, Word count) {
  return vector(std::vector<Instruction*>(count, scalar));
}

Instruction* Builder::localVariable(Instruction* type) {
  Instruction* variable =
      module_->create(spv::OpVariable, pointerType(*module_, spv::StorageClassFunction, type),
                      {spv::StorageClassFunction});
  InstructionList& entry = function()->entryBlock()->body();
  entry.insert(entry.front(), variable);
  return variable;
}

Instruction* Builder::access(Instruction* pointer, const std::vector<Instruction*>& path) {
  if (path.empty()) return pointer;
  Instruction* type = pointeeType(pointer);
  Args args{pointer};
  for (Instruction* index : path) {
    const std::optional<Word> member = indexValue(index);
    if (type->is(spv::OpTypeStruct) && !member) malformed("a struct is indexed by a non-constant");
    type = elementType(type, member.value_or(0));
    args.emplace_back(index);
  }
  return emit(spv::OpAccessChain, pointerType(*module_, storageClass(pointer), type), args);
}

Instruction* Builder::element(Instruction* pointer, Word index) {
  return access(pointer, {uintConstant(*module_, index)});
}

Instruction* Builder::load(Instruction* pointer) {
  return emit(spv::OpLoad, pointeeType(pointer), {pointer});
}

void Builder::store(Instruction* pointer, Instruction* value) {
  emit(spv::OpStore, nullptr, {pointer, value});
}

Instruction* Builder::call(Function* callee, const std::vector<Instruction*>& arguments) {
  Args args{callee};
  args.insert(args.end(), arguments.begin(), arguments.end());
  return emit(spv::OpFunctionCall, callee->type(), args);
}

void Builder::returnValue(Instruction* value) {
  emit(value ? spv::OpReturnValue : spv::OpReturn, nullptr, value ? Args{value} : Args{});
}

Block* Builder::newBlock() const { return module_->create(spv::OpLabel, nullptr)->asBlock(); }

void Builder::enter(Block* block) {
  if (before_) internalError("control flow was added in the middle of a block");
  function()->blockList().insert(block_->next(), block);
  block_ = block;
}

void Builder::branchUnlessEnded(Block* target) {
  const Instruction* last = block_->body().back();
  if (!last || !isTerminator(last)) emit(spv::OpBranch, nullptr, {target});
}

void Builder::ifThen(Instruction* condition, const std::function<void()>& body) {
  Block* taken = newBlock();
  Block* after = newBlock();
  emit(spv::OpSelectionMerge, nullptr, {after, spv::SelectionControlMaskNone});
  emit(spv::OpBranchConditional, nullptr, {condition, taken, after});
  enter(taken);
  body();
  branchUnlessEnded(after);
  enter(after);
}

void Builder::loopWhile(const std::function<Instruction*()>& condition,
                        const std::function<void()>& body) {
  Block* header = newBlock();
  Block* test = newBlock();
  Block* inside = newBlock();
  Block* again = newBlock();
  Block* after = newBlock();
  branchUnlessEnded(header);
  enter(header);
  emit(spv::OpLoopMerge, nullptr, {after, again, spv::LoopControlMaskNone});
  branchUnlessEnded(test);
  enter(test);
  emit(spv::OpBranchConditional, nullptr, {condition(), inside, after});
  enter(inside);
  body();
  branchUnlessEnded(again);
  enter(again);
  branchUnlessEnded(header);
  enter(after);
}

Instruction* addGlobalVariable(Module& module, std::string_view name, spv::StorageClass storage,
                               Instruction* type, Instruction* initializer) {
  Instruction* variable =
      module.add(Section::Globals, spv::OpVariable, pointerType(module, storage, type),
                 initializer ? Args{storage, initializer} : Args{storage});
  setName(module, variable, name);
  return variable;
}

}  // namespace underpass::ir
