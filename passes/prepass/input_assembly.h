#pragma once

#include "passes/prepass/contract.h"
#include "passes/prepass/memory.h"

namespace underpass::passes::prepass {

// Emits the code that reads an Assembly, wherever that lies.
class InputAssembly {
 public:
  using Words = std::function<Uint(size_t offset)>;

  InputAssembly(const Memory& readOnly, Words words)
      : memory_(readOnly), words_(std::move(words)) {}

  Uint operator[](size_t offset) const { return words_(offset); }
  // Where a corner stands among the draw's indices. `corners` is the primitive's number of them.
  Uint positionOf(Uint primitive, Uint corner, ir::Word corners) const;
  // An index past the buffer's end is 0.
  Uint vertexIndexAt(Uint position) const;

 private:
  const Memory& memory_;
  Words words_;
};

}  // namespace underpass::passes::prepass
