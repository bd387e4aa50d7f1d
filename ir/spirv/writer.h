#pragma once

#include <vector>

#include "ir/module.h"

namespace underpass::ir::spirv {

// Writes the module in this machine's byte order. One that no pass has changed comes out word for
// word as it was read, with the few exceptions that docs/ir.md lists.
std::vector<Word> write(const Module& module);

}  // namespace underpass::ir::spirv
