#include "passes/robustness/buffer_checks.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

constexpr size_t kMostParts = 64;  // A larger composite is checked as a whole.
constexpr size_t kMostProofs = 8;  // For one index, so that the work stays linear.

bool isLeaf(const Instruction* type) {
  return type->is(spv::OpTypeVector) || (!isComposite(type) && !type->is(spv::OpTypeRuntimeArray));
}

bool hasFewParts(Module& module, const Instruction* type, size_t& left) {
  if (left-- == 0 || type->is(spv::OpTypeRuntimeArray)) return false;
  for (Word i = 0; !isLeaf(type) && i < elementCount(module, type); ++i) {
    if (!hasFewParts(module, elementType(type, i), left)) return false;
  }
  return true;
}

Instruction* partOf(Builder& b, Instruction* pointer, Word index) {
  Instruction* part = b.element(pointer, index);
  if (decoration(pointer, spv::DecorationNonUniform))
    decorate(b.module(), part, {spv::DecorationNonUniform});
  return part;
}

// Each part keeps the access's memory operands.
Instruction* loadParts(Builder& b, Instruction* pointer, const Args& operands) {
  Instruction* type = pointeeType(pointer);
  Args args;
  if (isLeaf(type)) {
    args = operands;
    args.insert(args.begin(), pointer);
    return b.emit(spv::OpLoad, type, args);
  }
  for (Word i = 0; i < elementCount(b.module(), type); ++i) {
    args.emplace_back(loadParts(b, partOf(b, pointer, i), operands));
  }
  return b.emit(spv::OpCompositeConstruct, type, args);
}

void storeParts(Builder& b, Instruction* pointer, Instruction* value, Args operands) {
  if (isLeaf(value->type())) {
    operands.insert(operands.begin(), {pointer, value});
    b.emit(spv::OpStore, nullptr, operands);
    return;
  }
  for (Word i = 0; i < elementCount(b.module(), value->type()); ++i) {
    storeParts(b, partOf(b, pointer, i), b.extract(value, i), operands);
  }
}

// These take a pointer without following it.
bool onlyNamesPointers(const Instruction* it) {
  constexpr spv::Op kOps[] = {spv::OpAccessChain,    spv::OpInBoundsAccessChain,
                              spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain,
                              spv::OpCopyObject,     spv::OpPhi,
                              spv::OpSelect,         spv::OpFunctionCall,
                              spv::OpReturnValue,    spv::OpPtrEqual,
                              spv::OpPtrNotEqual,    spv::OpPtrDiff,
                              spv::OpVariable};
  return std::ranges::count(kOps, it->op()) > 0 || isDebugInfo(it);
}

Instruction* bufferPointerOf(const Instruction* it) {
  for (const Operand& operand : it->operands().first(it->is(spv::OpStore) ? 1 : it->size())) {
    Instruction* value = operand.value();
    if (value && value->hasType() && isBufferPointer(value->type())) return value;
  }
  return nullptr;
}

const Instruction* withoutCasts(const Instruction* value) {
  for (int i = 0; i < 4 && value->is(spv::OpBitcast); ++i) value = value->value(0);
  return value;
}

}  // namespace

void BufferChecks::splitComposites(const EntryPoint& entry) {
  if (!checksUniform_ && !checksStorage_) return;
  Module& module = entry.module();
  for (Instruction* it : entry.instructions()) {
    if (!it->is(spv::OpCopyMemory) || !bufferPointerOf(it)) continue;
    Builder b = Builder::before(module, it);
    b.emit(spv::OpStore, nullptr,
           withAlignment({it->value(0), b.emit(spv::OpLoad, pointeeType(it->value(1)),
                                               withAlignment({it->value(1)}, sizeof(Word)))},
                         sizeof(Word)));
    it->erase();
  }
  for (Instruction* it : entry.instructions()) {
    if ((!it->is(spv::OpLoad) && !it->is(spv::OpStore)) || !bufferPointerOf(it)) continue;
    Instruction* pointer = it->value(0);
    size_t left = kMostParts;
    if (isLeaf(pointeeType(pointer)) || !hasFewParts(module, pointeeType(pointer), left)) continue;
    Builder b = Builder::before(module, it);
    if (it->is(spv::OpLoad)) {
      it->replaceUsesWith(loadParts(b, pointer, it->args(1)));
    } else {
      storeParts(b, pointer, it->value(1), it->args(2));
    }
    it->erase();
  }
}

// From its start to the end of its last byte. The members of a struct may be in any order.
uint64_t BufferChecks::extentOf(Instruction* type, MatrixLayout matrix) {
  if (type->is(spv::OpTypePointer)) return sizeof(uint64_t);
  if (type->is(spv::OpTypeInt) || type->is(spv::OpTypeFloat)) return type->literal(0) / 8;
  if (isLeaf(type) && !type->is(spv::OpTypeVector))
    malformed("a buffer holds a type without a size");
  if (type->is(spv::OpTypeStruct)) {
    if (type->size() == 0) return 0;
    const auto [found, isNew] = lastMembers_.try_emplace(type, 0);
    Word& last = found->second;
    for (Word i = 1; isNew && i < type->size(); ++i) {
      if (places_.memberOf(type, i).offset > places_.memberOf(type, last).offset) last = i;
    }
    const MemberLayout member = places_.memberOf(type, last);
    return member.offset + extentOf(type->value(last), member.matrix);
  }
  const Word count = type->is(spv::OpTypeRuntimeArray) ? 1 : elementCount(places_.module(), type);
  return uint64_t{count - 1} * Places::strideOf(type, matrix) + extentOf(type->value(0), matrix);
}

void BufferChecks::noteProof(const Instruction* branch) {
  const Instruction* test = branch->value(0);
  const bool isBelow = test->is(spv::OpULessThan) || test->is(spv::OpUGreaterThanEqual);
  if (!isBelow && !test->is(spv::OpUGreaterThan) && !test->is(spv::OpULessThanEqual)) return;
  const auto length = lengths_.find(withoutCasts(test->value(isBelow ? 1 : 0)));
  if (length == lengths_.end() || branch->value(1) == branch->value(2)) return;
  const bool ifTrue = test->is(spv::OpULessThan) || test->is(spv::OpUGreaterThan);
  std::vector<Block*>& blocks =
      proofs_[{withoutCasts(test->value(isBelow ? 0 : 1)), length->second}];
  if (blocks.size() < kMostProofs) blocks.push_back(branch->value(ifTrue ? 1 : 2)->asBlock());
}

bool BufferChecks::isProven(const Instruction* access, const Place& place) {
  if (!place.runtimeIndex) return false;
  const auto proofs =
      proofs_.find({withoutCasts(place.runtimeIndex), {place.word, place.runtimeArray}});
  if (proofs == proofs_.end()) return false;
  const Dominators& tree =
      dominators_.try_emplace(access->function(), access->function()).first->second;
  return tree.isReachable(access->block()) && std::ranges::any_of(proofs->second, [&](Block* it) {
           return tree.isReachable(it) && tree.predecessors(it).size() == 1 &&
                  tree.dominates(it, access->block());
         });
}

void BufferChecks::check(Instruction* it, std::vector<Guard>& guards) {
  if (it->is(spv::OpBranchConditional)) return noteProof(it);
  Instruction* pointer = bufferPointerOf(it);
  if (!pointer || onlyNamesPointers(it)) return;
  const std::optional<Place> place = places_.find(pointer);
  if (!place || !(place->isStorage ? checksStorage_ : checksUniform_)) return;
  Builder b = Builder::before(places_.module(), it);
  const Uint range(b, place->word);
  if (it->is(spv::OpArrayLength)) {
    lengths_[it] = {place->word, elementType(pointeeType(pointer), it->literal(1))};
    if (hasNulls_) guards.push_back({it, range.of(0).isBelow(range)});
    return;
  }
  if (isProven(it, *place)) return;
  Instruction* type = pointeeType(pointer);
  const uint64_t end = place->offset + std::max<uint64_t>(extentOf(type, place->matrix), 1);
  Uint last = range.of(static_cast<Word>(std::min<uint64_t>(end - 1, UINT32_MAX)));
  if (place->moreOffset) last = addSaturating(last, {b, place->moreOffset});
  // Plain robustness makes such a load harmless, and a driver can hoist it out of the shader.
  const bool needsNoBranch = mayOverread_ && !place->isStorage && it->is(spv::OpLoad) &&
                             isLeaf(type) && !type->is(spv::OpTypePointer);
  (needsNoBranch ? choices_ : guards).push_back({it, last.isBelow(range)});
}

size_t BufferChecks::chooseResults() {
  for (const Guard& choice : choices_) chooseResult(places_.module(), choice);
  return choices_.size();
}

}  // namespace underpass::passes
