#pragma once

#include "ir/entry_point.h"

namespace underpass::ir {

// Copies an entry point into another module, with all the globals and functions of its own. Types
// and constants are shared where they can be. Lines and specialization ids are left behind. The
// caller sees to it that the versions and memory models agree.
EntryPoint importEntryPoint(Module& into, const EntryPoint& entry);

}  // namespace underpass::ir
