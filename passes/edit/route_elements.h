#pragma once

#include <span>

#include "ir/builder.h"

namespace underpass::passes {

// A float of an input or output that stands for an element. An element without one reads as zero.
struct ElementHome {
  ir::Word element;
  ir::Instruction* variable;  // A float or a vector, per vertex if the array is.
  ir::Word component;
  // What it holds in place of the element's value, if anything. Then it is never read.
  std::function<ir::Instruction*(ir::Builder&, ir::Instruction*)> encode;
};

// Sends every access to a detached float array straight to its elements' homes, with no copy in
// between. Control and mesh shaders need that, since their outputs are shared between invocations,
// and so does InterpolateAt*, which takes only a real input.
void routeElements(ir::Module& module, ir::Instruction* array, bool perVertex,
                   std::span<const ElementHome> homes);

}  // namespace underpass::passes
