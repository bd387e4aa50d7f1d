#version 450
#extension GL_GOOGLE_include_directive : require

#define JOB AdditionJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;
layout(buffer_reference, buffer_reference_align = 8) readonly buffer Additions { Addition at[]; };

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const Addition addition = Additions(job.additions).at[rowOf(number, job.count)];
  const uint low = words(addition.source)[0];
  const uint high = words(addition.source)[addition.isWide] * addition.isWide;
  if (number >= job.count) return;
  const uint before = atomicAdd(words(addition.target)[0], low);
  atomicAdd(words(addition.target)[1], high + uint(before + low < low));
}
