#include "passes/edit/guard.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/types.h"

namespace underpass::passes {
namespace {

using namespace ir;

Block* addBlockAfter(Module& module, Block* block) {
  Instruction* label = module.create(spv::OpLabel, nullptr);
  block->list()->insert(block->next(), label);
  return label->asBlock();
}

// Moves `first` and all that follows to a new block, and leaves the old one without an end.
Block* splitAt(Module& module, Instruction* first) {
  Block* head = first->block();
  Block* tail = addBlockAfter(module, head);
  while (first) {
    Instruction* next = first->next();
    first->unlink();
    tail->body().append(first);
    first = next;
  }
  for (Operand* use : head->uses()) {
    if (use->user()->is(spv::OpPhi)) use->set(tail);
  }
  return tail;
}

// A loop's back edge must reach the block with its merge instruction, so that block cannot be cut
// in two. Its code moves into the loop's body instead.
void emptyLoopHeader(Module& module, Block* header) {
  Instruction* merge = header->merge();
  const std::vector<Block*> targets = header->successors();
  auto leavesBody = [&](const Block* to) { return to == merge->value(0) || to == merge->value(1); };
  Block* body = splitAt(module, header->firstInsertionPoint());
  merge->unlink();
  header->body().append(merge);
  // Older validators let a header choose within its loop's body. Any other block needs a merge.
  if (targets.size() > 1 && std::ranges::none_of(targets, leavesBody)) {
    Block* never = module.create(spv::OpLabel, nullptr)->asBlock();
    body->list()->append(never);
    Builder::atEnd(module, never).emit(spv::OpUnreachable, nullptr);
    Builder::before(module, body->terminator())
        .emit(spv::OpSelectionMerge, nullptr, {never, spv::SelectionControlMaskNone});
  }
  if (merge->value(1) == header) merge->operand(1).set(body);
  Builder::atEnd(module, header).emit(spv::OpBranch, nullptr, {body});
}

// OpSampledImage must be in the block of its user, and splitting may have parted them.
void rejoinSampledImages(const EntryPoint& entry) {
  for (Instruction* user : entry.instructions()) {
    for (Operand& operand : user->operands()) {
      const Instruction* given = operand.value();
      // glslang copies one to say that it is not uniform.
      const Instruction* image = given && given->is(spv::OpCopyObject) ? given->value(0) : given;
      if (!image || !image->is(spv::OpSampledImage) || image->block() == user->block()) continue;
      Instruction* copy =
          Builder::before(entry.module(), user).emit(image->op(), image->type(), image->args());
      copyAnnotations(entry.module(), given->annotations().empty() ? image : given, copy);
      operand.set(copy);
    }
  }
}

Instruction* convert(Builder& b, Instruction* value, Instruction* type) {
  if (value->type() == type) return value;
  const Instruction* scalar = scalarType(type);
  return b.emit(scalar->is(spv::OpTypeFloat) ? spv::OpFConvert
                : scalar->literal(1)         ? spv::OpSConvert
                                             : spv::OpUConvert,
                type, {value});
}

// A device address has no null constant.
Instruction* fallbackOf(Builder& b, const Guard& guard, Instruction* type) {
  if (guard.otherwise) return guard.otherwise;
  Module& module = b.module();
  if (!type->is(spv::OpTypePointer)) return nullConstant(module, type);
  return b.emit(spv::OpBitcast, type,
                {nullConstant(module, vectorType(module, uintType(module), 2))});
}

// Has the instruction's users take what `choose` makes of its result.
template <class Choose>
void replaceResult(Instruction* instruction, Choose choose) {
  if (instruction->isPinned()) unsupported("an unknown instruction uses a result that may change");
  std::vector<Operand*> uses;
  for (Operand* use : instruction->uses()) uses.push_back(use);
  Instruction* chosen = choose();
  for (Operand* use : uses) use->set(chosen);
}

void branchAround(Module& module, const Guard& guard) {
  Instruction* guarded = guard.instruction;
  Block* head = guarded->block();
  if (head->merge() && head->merge()->is(spv::OpLoopMerge)) emptyLoopHeader(module, head);
  head = guarded->block();
  Block* after = splitAt(module, guarded->next());
  Block* inside = addBlockAfter(module, head);
  guarded->unlink();
  inside->body().append(guarded);
  Builder before = Builder::atEnd(module, head);
  Builder within = Builder::atEnd(module, inside);
  if (!guarded->uses().empty()) {
    replaceResult(guarded, [&] {
      Instruction* type = computableType(module, guarded->type());
      Builder b = Builder::atStart(module, after);
      return convert(
          b,
          b.emit(spv::OpPhi, type,
                 {convert(within, guarded, type), inside, fallbackOf(before, guard, type), head}),
          guarded->type());
    });
  }
  within.emit(spv::OpBranch, nullptr, {after});
  before.emit(spv::OpSelectionMerge, nullptr, {after, spv::SelectionControlMaskNone});
  before.emit(spv::OpBranchConditional, nullptr, {guard.condition, inside, after});
}

}  // namespace

Instruction* computableType(Module& module, Instruction* type) {
  const Instruction* scalar = type->is(spv::OpTypeVector) ? type->value(0) : type;
  const bool isFloat = scalar->is(spv::OpTypeFloat);
  if ((!isFloat && !scalar->is(spv::OpTypeInt)) || scalar->literal(0) >= 32) return type;
  if (module.hasCapability(isFloat                   ? spv::CapabilityFloat16
                           : scalar->literal(0) == 8 ? spv::CapabilityInt8
                                                     : spv::CapabilityInt16)) {
    return type;
  }
  Instruction* wide = isFloat              ? floatType(module)
                      : scalar->literal(1) ? intType(module)
                                           : uintType(module);
  return vectorType(module, wide, componentCount(type));
}

void applyGuards(const EntryPoint& entry, std::span<const Guard> guards) {
  // Last first, so that each instruction moves only once.
  for (size_t i = guards.size(); i-- > 0;) branchAround(entry.module(), guards[i]);
  if (!guards.empty()) rejoinSampledImages(entry);
}

void chooseResult(Module& module, const Guard& guard) {
  Instruction* load = guard.instruction;
  replaceResult(load, [&] {
    Builder b = Builder::before(module, load->next());
    Instruction* type = computableType(module, load->type());
    Instruction* each = b.splat(guard.condition, componentCount(type));
    return convert(
        b, b.emit(spv::OpSelect, type, {each, convert(b, load, type), fallbackOf(b, guard, type)}),
        load->type());
  });
}

}  // namespace underpass::passes
