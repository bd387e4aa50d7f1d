#version 450
#extension GL_GOOGLE_include_directive : require

// Adds the layer's sums to the driver's results of one query, as vkCmdCopyQueryPoolResults would
// write them.

#define JOB QueryCopyJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

const uint kWide = 1;
const uint kWait = 2;
const uint kWithAvailability = 4;
const uint kPartial = 8;

uvec2 load64(Address first, uint index) {
  return uvec2(words(first)[2 * index], words(first)[2 * index + 1]);
}

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const QueryCopyJob copy = job;
  if (number >= copy.count) return;
  const uint results = number * (copy.sourceValues + 1);
  const bool isAvailable = (copy.flags & kWait) != 0 || load64(copy.source, results + copy.sourceValues).x != 0;
  const uint bytes = (copy.flags & kWide) != 0 ? 8 : 4;
  for (uint i = 0; i <= copy.values; ++i) {
    const bool isValue = i < copy.values;
    if (isValue ? !isAvailable && (copy.flags & kPartial) == 0 : (copy.flags & kWithAvailability) == 0) continue;
    uvec2 value = isValue ? load64(copy.source, results + i) * uint(i < copy.sourceValues) : uvec2(isAvailable, 0);
    if (isValue && isAvailable) {
      const uvec2 added = load64(copy.additions, number * copy.values + i);
      value = advance(value, added.x) + uvec2(0, added.y);
    }
    Words target = Words(advance(copy.target, number * copy.stride + i * bytes));
    target.at[0] = value.x;
    if (bytes == 8) target.at[1] = value.y;
  }
}
