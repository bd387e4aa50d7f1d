#pragma once

#include "ir/interface.h"

namespace underpass::passes {

// Takes inputs or outputs out of the module's interface. Each gets a Private variable of its own,
// returned in the same order, that all its accesses now go to; so partial stores and dynamic
// indices just work. Its type is the PrivateForm of the item's. A block loses the member. An output
// starts at zero unless it had an initializer. Earlier views of the interface are stale afterwards,
// and the interface lists need completing.
std::vector<ir::Instruction*> detach(ir::Module& module,
                                     const std::vector<ir::InterfaceItem>& items);

}  // namespace underpass::passes
