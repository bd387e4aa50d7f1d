#version 450
#extension GL_GOOGLE_include_directive : require

// Sums what clipping leaves.

#include "planning.glsl"
#include "scan.glsl"

void main() {
  start();
  if (!programHas(kClips)) return;
  const uint primitives = scanCounts(work.clipCounts, work.grids[kClipGrid].count);
  if (gl_LocalInvocationIndex == 0) {
    rasterize(makeStream(kClipped, primitives * job.program.corners[kClipped], primitives, false));
  }
}
