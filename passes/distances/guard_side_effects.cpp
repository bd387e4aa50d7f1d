#include "passes/distances/guard_side_effects.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "passes/edit/guard.h"

namespace underpass::passes {

using namespace ir;

bool guardSideEffects(const EntryPoint& entry, Instruction* suppress) {
  std::vector<Guard> guards;
  for (Instruction* effect : entry.instructions()) {
    if (!writesExternalMemory(effect)) continue;
    if (effect->isUnknown()) {
      unsupported(effect->describe() + " is newer than this build and may have side effects, " +
                  "which only a driver that can demote fragments could suppress");
    }
    Builder b = Builder::before(entry.module(), effect);
    guards.push_back({effect, b.apply(spv::OpLogicalNot, b.load(suppress))});
  }
  applyGuards(entry, guards);
  return !guards.empty();
}

}  // namespace underpass::passes
