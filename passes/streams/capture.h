#pragma once

#include "passes/streams/contract.h"
#include "passes/streams/layout.h"

namespace underpass::passes::streams {

// Whether transform feedback takes this output.
bool isCaptured(const ir::EntryPoint& entry, const ir::InterfaceItem& item);

// What it copies from a record. Each address is an offset into its buffer's vertex.
std::vector<Capture> capturesOf(const ir::EntryPoint& entry, const Layout& layout);

}  // namespace underpass::passes::streams
