#include "passes/edit/split_accesses.h"

#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "ir/types.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Built-ins are made of words.
Args aligned(Args access) { return withAlignment(std::move(access), sizeof(Word)); }

class Splitter {
 public:
  Splitter(Module& module, Instruction* variable) : module_(module), variable_(variable) {}

  std::vector<Access> run(size_t depth) {
    while (removeIndirections()) {
    }
    for (const Access& access : accessesOf(variable_)) {
      if (access.path.size() >= depth) continue;
      Instruction* user = access.user();
      Builder b = Builder::before(module_, user);
      const size_t levels = depth - access.path.size();
      if (access.isLoad()) {
        user->replaceUsesWith(loadParts(b, user->value(0), levels));
      } else if (access.isStore()) {
        storeParts(b, user->value(0), user->value(1), levels);
      } else {
        unsupported(user->describe() + " uses a variable in a way that cannot be rewritten");
      }
      user->erase();
    }
    eraseUnusedChains(variable_);
    return accessesOf(variable_);
  }

 private:
  void spend(size_t work) {
    work_ += work;
    if (work_ > kMaxExpansion) {
      unsupported("rewriting the accesses to " + variable_->describe() + " takes too much code");
    }
  }

  bool removeIndirections() {
    bool changed = false;
    const std::vector<Access> accesses = accessesOf(variable_);
    for (const Access& access : accesses) {
      Instruction* user = access.user();
      if (!user->list()) continue;  // Replaced already, through another of its operands.
      if (access.use->isRaw()) {
        unsupported(user->describe() + " is newer than this build and may use a variable that " +
                    "must be rewritten");
      }
      if (user->is(spv::OpCopyMemory)) {
        Builder b = Builder::before(module_, user);
        Instruction* value =
            b.emit(spv::OpLoad, pointeeType(user->value(1)), aligned({user->value(1)}));
        b.emit(spv::OpStore, nullptr, aligned({user->value(0), value}));
      } else if (user->is(spv::OpFunctionCall)) {
        callWithoutPointer(access);
      } else {
        continue;
      }
      user->erase();
      changed = true;
    }
    if (changed && ++rounds_ > kMaxTypeDepth) unsupported("a pointer is passed down too far");
    return changed;
  }

  // The copy takes the pointer's indices in place of the pointer.
  void callWithoutPointer(const Access& access) {
    Instruction* call = access.user();
    Function* original = Call{call}.callee();
    spend(original->instructions().size());
    Function* copy = cloneFunction(module_, original);
    call->operand(0).set(copy);
    Instruction* pointer = Call{call}.parameterFor(*access.use);

    std::vector<Instruction*> arguments;
    for (size_t i = 1; i < call->size(); ++i) {
      if (i != access.use->index()) arguments.push_back(call->value(i));
    }
    Path path = access.path;
    for (Instruction*& index : path) {
      if (module_.isGlobal(index)) continue;
      arguments.push_back(index);
      index = module_.create(spv::OpFunctionParameter, index->type());
      copy->parameters().append(index);
    }
    pointer->replaceUsesWith(Builder::atStart(module_, copy->entryBlock()).access(variable_, path));
    pointer->erase();

    std::vector<Instruction*> types;
    for (const Instruction* parameter : copy->parameters()) types.push_back(parameter->type());
    copy->operand(1).set(functionType(module_, copy->type(), types));
    call->replaceUsesWith(Builder::before(module_, call).call(copy, arguments));
  }

  Instruction* loadParts(Builder& b, Instruction* pointer, size_t levels) {
    if (levels == 0) return b.load(pointer);
    const Word count = elementCount(module_, pointeeType(pointer));
    spend(count);
    Args parts;
    for (Word i = 0; i < count; ++i) {
      parts.emplace_back(loadParts(b, b.element(pointer, i), levels - 1));
    }
    return b.emit(spv::OpCompositeConstruct, pointeeType(pointer), parts);
  }

  void storeParts(Builder& b, Instruction* pointer, Instruction* value, size_t levels) {
    if (levels == 0) return b.store(pointer, value);
    const Word count = elementCount(module_, pointeeType(pointer));
    spend(count);
    for (Word i = 0; i < count; ++i) {
      Instruction* part = b.extract(value, i);
      storeParts(b, b.element(pointer, i), part, levels - 1);
    }
  }

  Module& module_;
  Instruction* variable_;
  size_t work_ = 0;
  size_t rounds_ = 0;
};

}  // namespace

Args withAlignment(Args access, Word bytes) {
  if (storageClass(access[0].value) == spv::StorageClassPhysicalStorageBuffer) {
    access.insert(access.end(), {spv::MemoryAccessAlignedMask, bytes});
  }
  return access;
}

std::vector<Access> splitAccesses(Module& module, Instruction* variable, size_t depth) {
  return Splitter(module, variable).run(depth);
}

}  // namespace underpass::passes
