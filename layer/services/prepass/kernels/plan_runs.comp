#version 450
#extension GL_GOOGLE_include_directive : require

// Plans the jobs without primitive restart.

#include "planning.glsl"
#include "draws.glsl"

layout(local_size_x = 1) in;

uint findPrimitives(uint first, uint count, inout uint strips) {
  return primitivesIn(count, job.firstRun, job.nextRun);
}

#include "plan_draws.glsl"

void main() {
  start();
  if ((job.flags & kRestarts) == 0) planDraws();
}
