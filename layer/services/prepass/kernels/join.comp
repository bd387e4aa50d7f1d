#version 450
#extension GL_GOOGLE_include_directive : require

// Turns one line of a list into a part of a strip. A line that starts where the last one ends goes on
// from it, and so does its stipple.

#define JOB RemakeJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const RemakeJob own = job;
  const uint lines = primitivesIn(own.total);
  if (number >= own.count) return;
  words(own.counts)[number] = 0;
  if (number >= lines) return;
  Words list = Words(own.source.indices);
  const uint start = list.at[2 * number];
  const uint end = list.at[2 * number + 1];
  const bool goesOn = number > 0 && list.at[max(2 * number, 1) - 1] == start;
  words(own.target.indices)[3 * number] = goesOn ? end : kNone;
  words(own.target.indices)[3 * number + 1] = start;
  words(own.target.indices)[3 * number + 2] = end;
  words(own.counts)[number] = goesOn ? 1 : 3;
}
