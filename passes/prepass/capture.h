#pragma once

#include "passes/prepass/contract.h"
#include "passes/prepass/layout.h"

namespace underpass::passes::prepass {

// The block that the item is an array of, at any depth, or null.
ir::Instruction* arrayedBlock(const ir::InterfaceItem& item);

// Whether transform feedback takes this output, or a part of it.
bool isCaptured(const ir::EntryPoint& entry, const ir::InterfaceItem& item);

// Removes all that says where these outputs are captured, and in which stream.
void undecorateCaptures(ir::Module& module, const std::vector<ir::InterfaceItem>& outputs);

// What it copies from a record. Each address is an offset into its buffer's vertex.
std::vector<Capture> capturesOf(const ir::EntryPoint& entry, const Layout& layout);

}  // namespace underpass::passes::prepass
