#pragma once

#include "ir/entry_point.h"

namespace underpass::passes {

// Needs: an isolated vertex shader.
// Does: makes it read VertexIndex plus BaseVertex, for a driver whose index starts at zero.
// Leaves: a shader that needs draw parameters, if it reads the index at all.
bool addBaseToVertexId(const ir::EntryPoint& entry);

// The same with VertexIndex minus BaseVertex, for a shader written with Direct3D's meaning.
bool subtractBaseFromVertexId(const ir::EntryPoint& entry);

}  // namespace underpass::passes
