#version 450
#extension GL_GOOGLE_include_directive : require

// Tells the host of one primitive: its indices, and all that decides where it is drawn.

#define JOB SortJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const SortJob own = job;
  if (number >= primitivesIn(own.total)) return;
  uvec3 indices;
  for (uint i = 0; i < 3; ++i) indices[i] = words(own.source.indices)[number * own.corners + rowOf(i, own.corners)];
  const uint record = 4 * own.slots * (own.provoking == 0 ? indices.x : indices.z);
  uint key = viewportOf(own.source.records, record, own.keys.viewport);
  const bool isDrawn = key < own.viewportCount;
  if (own.keys.facing != kNone && words(own.source.records)[record + own.keys.facing] == 0) key += kMostViewports;
  if (own.keys.layer != kNone) key += words(own.source.records)[record + own.keys.layer] << kKindBits;
  slotsAt(own.target)[number] = uvec4(isDrawn ? key : kNone, indices);
}
