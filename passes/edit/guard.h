#pragma once

#include <span>

#include "ir/builder.h"
#include "ir/entry_point.h"

namespace underpass::passes {

// An instruction that must run only if a condition holds.
struct Guard {
  ir::Instruction* instruction;
  ir::Instruction* condition;
  ir::Instruction* otherwise = nullptr;  // Its result if it does not run. Null stands for zero.
};

// Puts each in a branch of its own. Those of a block must be in its order.
void applyGuards(const ir::EntryPoint& entry, std::span<const Guard> guards);

// The same for a load that is harmless where it fails: it runs, and its result is replaced.
void chooseResult(ir::Module& module, const Guard& guard);

// A type in which the module may compute with such a value. A module can be allowed to load 8- and
// 16-bit numbers, and to do no more than convert them.
ir::Instruction* computableType(ir::Module& module, ir::Instruction* type);

}  // namespace underpass::passes
