#version 450
#extension GL_GOOGLE_include_directive : require

// Adds the layer's counts to the driver's results of one query, as vkCmdCopyQueryPoolResults would
// write them. Without a target, it adds all the results to one of those counts.

#include "layer/services/compute/common.glsl"
#include "layer/services/compute/counters.glsl"

layout(local_size_x = kGroupSize) in;
layout(buffer_reference, buffer_reference_align = 8) readonly buffer QueryCopyAt { QueryCopy it; };

const uint kWide = 1;
const uint kWait = 2;
const uint kWithAvailability = 4;
const uint kPartial = 8;

void main() {
  const uint number = gl_GlobalInvocationID.x;
  if (number >= launch.count) return;
  const QueryCopy copy = QueryCopyAt(launch.data).it;
  const Address source = advance(copy.source, 24 * number);
  const Address additions = advance(copy.additions, 16 * number);
  if (!exists(copy.target)) {
    for (uint i = 0; number == 0 && i < launch.count; ++i) add64(additions, load64(advance(source, 8 * i)));
    return;
  }
  const bool isAvailable = (copy.flags & kWait) != 0 || load64(advance(source, 8 * copy.values)).x != 0;
  const uint bytes = (copy.flags & kWide) != 0 ? 8 : 4;
  for (uint i = 0; i <= copy.values; ++i) {
    const bool isValue = i < copy.values;
    if (isValue ? !isAvailable && (copy.flags & kPartial) == 0 : (copy.flags & kWithAvailability) == 0) continue;
    uvec2 value = isValue ? load64(advance(source, 8 * i)) : uvec2(isAvailable, 0);
    if (isValue && isAvailable) value = sum64(value, load64(advance(additions, 8 * i)));
    Words target = Words(advance(copy.target, number * copy.stride + i * bytes));
    target.at[0] = value.x;
    if (bytes == 8) target.at[1] = value.y;
  }
}
