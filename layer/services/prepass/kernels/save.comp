#version 450
#extension GL_GOOGLE_include_directive : require

// Gives the host the record of one corner.

#define JOB SaveJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

void main() {
  const uint corner = gl_GlobalInvocationID.x;
  const SaveJob own = job;
  if (corner >= min(primitivesIn(own.total), own.primitives) * own.corners) return;
  const uint record = own.slots * words(own.source.indices)[corner];
  for (uint i = 0; i < own.slots; ++i) {
    slotsAt(own.target)[corner * own.slots + i] = slotsAt(own.source.records)[record + i];
  }
}
