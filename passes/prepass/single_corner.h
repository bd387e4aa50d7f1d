#pragma once

#include "ir/entry_point.h"

namespace underpass::passes::prepass {

// Whether each vertex that a geometry shader emits is made from one of its input vertices: the last
// that it has read. Nothing else may depend on those, and so neither does which one that is. Most
// shaders that pass primitives on, split them or send them to layers are like that. To that end it
// moves the loads of those vertices to their uses.
bool emitsFromSingleCorners(const ir::EntryPoint& entry);

}  // namespace underpass::passes::prepass
