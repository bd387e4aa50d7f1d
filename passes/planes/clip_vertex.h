#pragma once

#include "ir/interface.h"
#include "passes/core/planes.h"

namespace underpass::passes {

// The output that the planes apply to. Null only if that is Position and the shader writes none.
const ir::InterfaceItem* findClipVertex(const ir::Interface& interface, const ClipVertex& wanted);

// Takes a clip vertex out of the interface, unless the fragment shader reads it, transform feedback
// captures it, or it is a member of a block. `fragment` may be null.
struct DroppedClipVertex {
  bool output = false;
  bool input = false;  // The fragment shader declared it without reading it.
};
DroppedClipVertex dropClipVertex(const ir::EntryPoint& entry, const ClipVertex& which,
                                 const ir::EntryPoint* fragment);

}  // namespace underpass::passes
