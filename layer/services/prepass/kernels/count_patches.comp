#version 450
#extension GL_GOOGLE_include_directive : require

#include "wide.glsl"
#include "tessellator.glsl"

void main() {
  const uint number = start();
  const uint count = work.grids[kPatchGrid].count;
  if (number >= count) return;
  readProgram();
  const Patch p = readPatch(number);
  words[work.patchCounts + number] = p.vertices;
  words[work.patchCounts + count + 1 + number] = p.primitives;
}
