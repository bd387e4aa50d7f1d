#version 450
#extension GL_GOOGLE_include_directive : require

// One group sums what the producers of a job have made, and moves their indices together. The host
// keeps jobs short, so that a large draw has many groups.

#define JOB CompactJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kScanGroupSize) in;

shared uint sums[kScanGroupSize];

void main() {
  const CompactJob own = job;
  const uint lane = gl_LocalInvocationIndex;
  const uint each = (own.count + kScanGroupSize - 1) / kScanGroupSize;
  const uvec2 share = min((lane + uvec2(0, 1)) * each, own.count);
  uint sum = 0;
  for (uint i = share.x; i < share.y; ++i) sum += words(own.counts)[i];
  sums[lane] = sum;
  barrier();
  if (lane == 0) {
    uint total = 0;
    for (uint i = 0; i < min(own.count, kScanGroupSize); ++i) {
      const uint next = total + sums[rowOf(i, kScanGroupSize)];
      sums[rowOf(i, kScanGroupSize)] = total;
      total = next;
    }
    words(own.total)[0] = total * own.corners;
    words(own.total)[5] = total;
  }
  barrier();
  uint place = sums[lane] * own.corners;
  for (uint i = share.x; i < share.y; ++i) {
    const uint size = words(own.counts)[i] * own.corners;
    for (uint k = 0; k < size; ++k) words(own.indices)[place + k] = words(own.loose)[i * own.room + k];
    place += size;
  }
}
