// Prefix sums by one group, through shared memory alone. Every invocation must make each call.

layout(local_size_x = kScanGroupSize) in;

shared uint partial[kScanGroupSize];

// The sum, or the greatest, of the values of the invocations before this one.
uint scanGroup(uint value, bool greatest, out uint total) {
  const uint own = gl_LocalInvocationIndex;
  barrier();
  partial[own] = value;
  for (uint distance = 1; distance < kScanGroupSize; distance *= 2) {
    barrier();
    const uint other = own >= distance ? partial[own - distance] : 0;
    value = greatest ? max(value, other) : plus(value, other);
    barrier();
    partial[own] = value;
  }
  barrier();
  total = partial[kScanGroupSize - 1];
  return own > 0 ? partial[own - 1] : 0;
}

// The first of this invocation's elements, and the one after its last.
uvec2 shareOf(uint count) {
  const uint each = (count + kScanGroupSize - 1) / kScanGroupSize;
  return min((gl_LocalInvocationIndex + uvec2(0, 1)) * each, count);
}

// Replaces counts by the sums of those before them, and puts the total after them.
uint scanCounts(uint first, uint count) {
  const uvec2 share = first + shareOf(count);
  uint sum = 0;
  for (uint i = share.x; i < share.y; ++i) sum = plus(sum, words[i]);
  uint total;
  sum = scanGroup(sum, false, total);
  for (uint i = share.x; i < share.y; ++i) {
    const uint own = words[i];
    words[i] = sum;
    sum += own;
  }
  if (gl_LocalInvocationIndex == 0 && count > 0) words[first + count] = total;
  return total;
}
