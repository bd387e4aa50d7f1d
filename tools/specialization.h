#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace underpass::tools {

// Carries out --specialize. Each assignment is ID=VALUE, read as that constant's type.
void applySpecialization(ir::Module& module, const std::vector<std::string>& assignments);

}  // namespace underpass::tools
