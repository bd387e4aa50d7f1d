#pragma once

#include <vector>

#include "ir/instruction.h"

// Where pointers come from and where they end up.
namespace underpass::ir {

// Indices from a variable down to the part that is meant.
using Path = std::vector<Instruction*>;

// A use of a pointer that is not just the making of another pointer.
struct Access {
  Operand* use;
  Path path;

  Instruction* user() const { return use->user(); }
  bool isLoad() const { return user()->is(spv::OpLoad); }
  bool isStore() const { return user()->is(spv::OpStore) && use->index() == 0; }
  // A call, and anything that is not understood, may do both.
  bool mayRead() const;
  bool mayWrite() const;
};

// Follows access chains and copies, but not calls. Interface lists and debug information are left
// out.
std::vector<Access> accessesOf(Instruction* pointer);

// Erases the access chains and copies of `pointer` that nothing uses, with their debug information.
void eraseUnusedChains(Instruction* pointer);

struct Origin {
  Instruction* root;  // A variable or parameter, unless pointers are computed.
  Path path;
};

Origin originOf(Instruction* pointer);

}  // namespace underpass::ir
