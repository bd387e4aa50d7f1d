#pragma once

#include <memory>
#include <span>

#include "ir/error.h"
#include "ir/module.h"

namespace underpass::ir::spirv {

// Reads SPIR-V of either byte order. It checks the encoding, the layout of functions and that every
// id is defined, and is no validator: drivers accept much that spirv-val refuses.
Result<std::unique_ptr<Module>> read(std::span<const Word> words);

// The same inside an `attempt`.
std::unique_ptr<Module> readOrFail(std::span<const Word> words);

}  // namespace underpass::ir::spirv
