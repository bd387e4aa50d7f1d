#pragma once

#include <span>

#include "ir/module.h"

namespace underpass::passes {

// One float of an input or output. Without a variable it reads as zero and ignores writes.
struct ElementHome {
  ir::Instruction* variable = nullptr;  // A float or a vector, per vertex if the array is.
  ir::Word component = 0;
};

// Sends every access to a detached float array straight to its elements' homes, with no copy in
// between. Control shaders need that, since their outputs are shared between invocations, and so
// does InterpolateAt*, which takes only a real input.
void routeElements(ir::Module& module, ir::Instruction* array, bool perVertex,
                   std::span<const ElementHome> homes);

}  // namespace underpass::passes
