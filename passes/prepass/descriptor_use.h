#pragma once

#include "ir/entry_point.h"

namespace underpass::passes::prepass {

// A bit for each descriptor set that the shader uses.
uint32_t usedSets(const ir::EntryPoint& entry);

// Whether it may choose a descriptor by a value that is the same only within one draw of a
// multi-draw. Vulkan allows that without NonUniform, so such draws must not be run as one.
bool choosesDescriptorsByDraw(const ir::EntryPoint& entry);

}  // namespace underpass::passes::prepass
