#pragma once

#include "ir/entry_point.h"

namespace underpass::passes::prepass {

// A bit for each descriptor set that the shader uses.
uint32_t usedSets(const ir::EntryPoint& entry);

// Whether it may read an image, which could be an attachment of its own render pass.
bool readsImages(const ir::EntryPoint& entry);
bool readsInputAttachments(const ir::EntryPoint& fragment);

}  // namespace underpass::passes::prepass
