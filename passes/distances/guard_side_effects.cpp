#include "passes/distances/guard_side_effects.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/error.h"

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
  if (targets.size() > 1 && std::ranges::none_of(targets, leavesBody)) {
    unsupported("a loop header that both writes memory and branches within its loop");
  }
  Block* body = splitAt(module, header->firstInsertionPoint());
  merge->unlink();
  header->body().append(merge);
  if (merge->value(1) == header) merge->operand(1).set(body);
  Builder::atEnd(module, header).emit(spv::OpBranch, nullptr, {body});
}

void guard(Module& module, Instruction* effect, Instruction* suppress) {
  if (effect->isUnknown()) {
    unsupported(effect->describe() + " is newer than this build and may have side effects, " +
                "which only a driver that can demote fragments could suppress");
  }
  Block* head = effect->block();
  if (head->merge() && head->merge()->is(spv::OpLoopMerge)) emptyLoopHeader(module, head);
  head = effect->block();
  Block* after = splitAt(module, effect->next());
  Block* inside = addBlockAfter(module, head);
  effect->unlink();
  inside->body().append(effect);
  Builder::atEnd(module, inside).emit(spv::OpBranch, nullptr, {after});

  Builder b = Builder::atEnd(module, head);
  Instruction* skip = b.load(suppress);
  b.emit(spv::OpSelectionMerge, nullptr, {after, spv::SelectionControlMaskNone});
  b.emit(spv::OpBranchConditional, nullptr, {skip, after, inside});
  if (effect->uses().empty()) return;

  Instruction* result = module.create(spv::OpPhi, effect->type());
  after->body().insert(after->body().front(), result);
  effect->replaceUsesWith(result);
  module.rewrite(result, spv::OpPhi, {effect, inside, nullConstant(module, effect->type()), head});
}

// OpSampledImage must be in the block of its user, and splitting may have parted them.
void rejoinSampledImages(const EntryPoint& entry) {
  for (Instruction* user : entry.instructions()) {
    for (Operand& operand : user->operands()) {
      const Instruction* image = operand.value();
      if (!image || !image->is(spv::OpSampledImage) || image->block() == user->block()) continue;
      Instruction* copy =
          Builder::before(entry.module(), user).emit(image->op(), image->type(), image->args());
      copyAnnotations(entry.module(), image, copy);
      operand.set(copy);
    }
  }
}

}  // namespace

bool guardSideEffects(const EntryPoint& entry, Instruction* suppress) {
  std::vector<Instruction*> effects = entry.instructions();
  std::erase_if(effects, [](const Instruction* each) { return !writesExternalMemory(each); });
  // Last first, so that each instruction moves only once.
  std::ranges::reverse(effects);
  for (Instruction* effect : effects) guard(entry.module(), effect, suppress);
  if (!effects.empty()) rejoinSampledImages(entry);
  return !effects.empty();
}

}  // namespace underpass::passes
