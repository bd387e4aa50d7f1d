#pragma once

#include <functional>

#include "ir/interface.h"

namespace underpass::passes {

// The built-in inputs and outputs that `isWanted` accepts, of all the module's entry points. It is
// quick where there is none: `isWanted` is first asked about each bare built-in, as if it were
// read.
std::vector<ir::InterfaceItem> findBuiltIns(
    ir::Module& module, const std::function<bool(const ir::InterfaceItem&)>& isWanted);

}  // namespace underpass::passes
