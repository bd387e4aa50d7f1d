#pragma once

#include "ir/entry_point.h"

// Each changes what a vertex shader reads as VertexIndex. The result needs draw parameters.
namespace underpass::passes {

// For a driver whose index starts at zero.
bool addBaseToVertexId(const ir::EntryPoint& entry);
// For a shader written with Direct3D's meaning.
bool subtractBaseFromVertexId(const ir::EntryPoint& entry);

}  // namespace underpass::passes
