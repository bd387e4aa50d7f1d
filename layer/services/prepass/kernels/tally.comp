#version 450
#extension GL_GOOGLE_include_directive : require

// Goes through a pass's draws in order, to find where each one's captured vertices go, and to count
// for the queries what the driver cannot see.

#include "layer/services/compute/common.glsl"
#include "layer/services/compute/counters.glsl"

layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 8) readonly buffer TallyAt { Tally it; };

Address step;
#define tally TallyAt(step).it

uvec4 offsets = uvec4(0);

// Does nothing without a query.
void addToQuery(Address query, uint offset, uvec2 value) {
  const Address place = advance(orHeap(query), offset);
  const uvec2 sum = sum64(load64(place), value);
  if (exists(query)) store64(place, sum);
}

void capture() {
  const uvec4 strides = uvec4(tally.strides[0], tally.strides[1], tally.strides[2], tally.strides[3]);
  const uvec4 sizes = uvec4(tally.sizes[0], tally.sizes[1], tally.sizes[2], tally.sizes[3]);
  const uvec4 streams = uvec4(tally.streams[0], tally.streams[1], tally.streams[2], tally.streams[3]);
  const uvec4 fitting = (sizes - min(sizes, offsets)) / max(strides * tally.corners, 1);
  uint most = 0;
  for (uint i = 0; i < kVertexStreams; ++i) {
    work.captureOffsets[i] = offsets[i];
  }
  for (uint stream = 0; stream < kVertexStreams; ++stream) {
    const uvec4 isUsed = uvec4(equal(streams, uvec4(stream))) * min(strides, 1);
    const uvec4 room = fitting | (isUsed - 1);
    const uint generated = work.generated[stream];
    const uint count = min(generated, min(min(room.x, room.y), min(room.z, room.w)));
    work.captured[stream] = count;
    offsets += isUsed * count * tally.corners * strides;
    most = max(most, count);
    const Address query = tally.captureQueries[rowOf(stream, kVertexStreams)];
    addToQuery(query, 0, uvec2(count, 0));
    addToQuery(query, 8, uvec2(generated, 0));
  }
  storeGrid(kCaptureGrid, gridOf(most * tally.corners, kGroupSize));
}

// The driver counts what it draws, all as the first stream's.
void countGenerated() {
  for (uint stream = 0; stream < kVertexStreams; ++stream) {
    const Address query = tally.generatedQueries[rowOf(stream, kVertexStreams)];
    const uint drawn = stream == 0 ? work.draw[0] / max(tally.corners, 1) : 0;
    const uint generated = work.generated[stream];
    addToQuery(query, 0, uvec2(generated - drawn, generated < drawn ? kNone : 0));
  }
}

void moveCounters() {
  for (uint i = 0; i < kCaptureBuffers; ++i) {
    const Address counter = tally.counters[rowOf(i, kCaptureBuffers)];
    const uint stored = Words(orHeap(counter)).at[0];
    if (tally.kind == kBeginCapture) offsets[i] = exists(counter) ? stored : 0;
    if (tally.kind == kEndCapture && exists(counter)) Words(counter).at[0] = offsets[i];
  }
}

// With a count, it goes on from where the last dispatch has left the offsets.
void main() {
  if (launch.count != 0) offsets = records[1];
  // The list is never empty. A test at the top would let lavapipe load from the null that ends it:
  // see rowOf.
  step = launch.data;
  do {
    if (tally.kind == kCountDraw) {
      stateAddress = advance(launch.heap, 4 * tally.state);
      if (tally.captures != 0) capture();
      countGenerated();
    } else {
      moveCounters();
    }
    step = tally.next;
  } while (exists(step));
  records[1] = offsets;
}
