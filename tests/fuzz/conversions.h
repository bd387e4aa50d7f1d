#pragma once

#include "ir/module.h"

namespace underpass::test {

// The conversions between widths that the IR leaves to the device. Floats round to the nearest
// even. Null for any other operation.
ir::Instruction* convertNumbers(ir::Module& module, spv::Op op, ir::Instruction* type,
                                ir::Instruction* constant);

}  // namespace underpass::test
