#pragma once

#include "ir/entry_point.h"
#include "passes/core/state.h"

// The two halves of clip emulation for one shader at a time. With no neighbour to plan with, they
// agree on a fixed form: distance i is component i % 4 of a vec4 at `location` + i / 4.
namespace underpass::passes {

// Needs: the last stage before the rasterizer, isolated, with both locations free.
// Does: writes its clip distances to those varyings. Elements that the shader lacks are 0.
// Leaves: cull distances, and clip distances that it reads from an earlier stage.
bool packClipDistances(const ir::EntryPoint& entry, ir::Word location);

struct ClipTest {
  ir::Word location = 0;
  ir::Word mask = 0;  // A bit for each distance to test.
  ir::Word samples = 1;
  bool demote = false;
};

struct AddedClipTest {
  bool changed = false;
  std::string inexactIf;
};

// Needs: an isolated fragment shader with both locations free.
// Does: rejects the samples where a distance in the mask is negative. The shader's own reads of
//   ClipDistance go to the varyings too.
// Leaves: no use of that built-in, and not its capability.
AddedClipTest testClipDistances(const ir::EntryPoint& entry, const ClipTest& test);

}  // namespace underpass::passes
