#version 450
#extension GL_GOOGLE_include_directive : require

// One group picks the primitives of some viewports from a list, in their order. The jobs of a list
// share their target, in which each one's come after those of the earlier jobs.

#define JOB SortJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kScanGroupSize) in;

shared uvec2 sums[kScanGroupSize];

SortJob own;

uint bitOf(uint number) {
  const uint record = 4 * own.slots * words(own.source.indices)[number * own.corners + own.provoking];
  return 1 << viewportOf(own.source.records, record, own.keys.viewport);
}

void main() {
  own = job;
  const uint count = primitivesIn(own.total);
  const uint lane = gl_LocalInvocationIndex;
  const uint each = (count + kScanGroupSize - 1) / kScanGroupSize;
  const uvec2 share = min((lane + uvec2(0, 1)) * each, count);
  uvec2 sum = uvec2(0);
  for (uint i = share.x; i < share.y; ++i) sum += min(bitOf(i) & uvec2(own.wanted, own.earlier), 1);
  sums[lane] = sum;
  barrier();

  if (lane == 0) {
    uvec2 total = uvec2(0);
    for (uint i = 0; i < min(count, kScanGroupSize); ++i) {
      const uvec2 next = total + sums[rowOf(i, kScanGroupSize)];
      sums[rowOf(i, kScanGroupSize)].x = total.x;
      total = next;
    }
    sums[0].y = total.y;
    words(own.targetTotal)[0] = total.x * own.corners;
    words(own.targetTotal)[2] = own.firstIndex + total.y * own.corners;
  }
  barrier();

  uint place = (sums[0].y + sums[lane].x) * own.corners;
  for (uint i = share.x; i < share.y && sum.x > 0; ++i) {
    if ((bitOf(i) & own.wanted) == 0) continue;
    for (uint k = 0; k < own.corners; ++k) {
      words(own.target)[place++] = words(own.source.indices)[i * own.corners + k];
    }
  }
}
