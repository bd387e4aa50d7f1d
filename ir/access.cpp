#include "ir/access.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "ir/limits.h"

namespace underpass::ir {
namespace {

bool isChain(const Instruction* instruction) {
  return instruction->is(spv::OpAccessChain) || instruction->is(spv::OpInBoundsAccessChain) ||
         instruction->is(spv::OpCopyObject);
}

bool derivesPointer(const Operand* use) { return isChain(use->user()) && use->index() == 0; }

void appendIndices(Path& path, const Instruction* chain) {
  if (chain->is(spv::OpCopyObject)) return;
  for (size_t i = 1; i < chain->size(); ++i) path.push_back(chain->value(i));
  if (path.size() > kMaxTypeDepth) malformed(chain->describe() + " is nested too deeply");
}

}  // namespace

bool Access::mayRead() const {
  return !isStore() && !(user()->is(spv::OpCopyMemory) && use->index() == 0);
}

bool Access::mayWrite() const {
  return !isLoad() && !isInterpolation(user()) &&
         !(user()->is(spv::OpCopyMemory) && use->index() == 1);
}

std::vector<Access> accessesOf(Instruction* pointer) {
  std::vector<Access> accesses;
  std::vector<Origin> pending{{pointer, {}}};
  size_t indices = 0;
  while (!pending.empty()) {
    const Origin next = std::move(pending.back());
    pending.pop_back();
    for (Operand* use : next.root->uses()) {
      indices += next.path.size();
      if (indices > kMaxModuleWords) unsupported(pointer->describe() + " has too many accesses");
      Instruction* user = use->user();
      if (derivesPointer(use)) {
        if (user == pointer) malformed(user->describe() + " is derived from itself");
        pending.push_back({user, next.path});
        appendIndices(pending.back().path, user);
      } else if (!user->is(spv::OpEntryPoint) && !isDebugInfo(user)) {
        accesses.push_back({use, next.path});
      }
    }
  }
  return accesses;
}

void eraseUnusedChains(Instruction* pointer) {
  std::vector<Instruction*> chains{pointer};
  for (size_t i = 0; i < chains.size(); ++i) {
    for (const Operand* use : chains[i]->uses()) {
      if (derivesPointer(use) && use->user() != pointer) chains.push_back(use->user());
    }
  }
  for (; chains.size() > 1; chains.pop_back()) {
    std::vector<Instruction*> debugUsers;
    bool used = false;
    for (Instruction* user : chains.back()->users()) {
      used |= !isDebugInfo(user);
      debugUsers.push_back(user);
    }
    if (used) continue;
    for (Instruction* user : debugUsers) user->erase();
    chains.back()->erase();
  }
}

Origin originOf(Instruction* pointer) {
  std::vector<const Instruction*> chains;
  for (; isChain(pointer); pointer = pointer->value(0)) {
    // Unreachable blocks may hold cycles. Such a pointer is simply not understood.
    if (chains.size() > kMaxTypeDepth) return {pointer, {}};
    chains.push_back(pointer);
  }
  Origin origin{pointer, {}};
  for (; !chains.empty(); chains.pop_back()) appendIndices(origin.path, chains.back());
  return origin;
}

}  // namespace underpass::ir
