#pragma once

#include "ir/entry_point.h"

// For a driver whose stages before the rasterizer have no stores or atomics.
namespace underpass::passes::prepass {

bool stores(const ir::EntryPoint& entry);

// Whether such a stage of the module stores, or uses something that it could store to.
bool mayStoreBeforeRasterizer(ir::Module& module);

// Vulkan then wants all storage that is used to be marked NonWritable. Returns whether any was not.
bool markReadOnly(ir::Module& module);

}  // namespace underpass::passes::prepass
