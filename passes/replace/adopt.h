#pragma once

#include "passes/replace/signature.h"

namespace underpass::passes {

// Checks that `code` is well formed, and undoes what a trip through GLSL does: its entry point gets
// the original's name, and tessellation modes go back to the stage that had them.
std::vector<ir::Word> adopt(std::span<const ir::Word> code, const std::string& entryPoint,
                            const Signature& original);

}  // namespace underpass::passes
