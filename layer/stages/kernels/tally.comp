#version 450
#extension GL_GOOGLE_include_directive : require

// Goes through a pass's draws in order, to find where each one's captured vertices go, and to count
// for the queries what the driver cannot see.

#include "common.glsl"
#include "counters.glsl"

layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 8) readonly buffer TallyAt { Tally it; };

Address step;
#define tally TallyAt(step).it

uvec4 offsets = uvec4(0);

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
    if (exists(tally.captureQueries[stream])) {
      add64(tally.captureQueries[stream], uvec2(count, 0));
      add64(advance(tally.captureQueries[stream], 8), uvec2(generated, 0));
    }
  }
  storeGrid(kCaptureGrid, gridOf(most * tally.corners, kGroupSize));
}

// The driver counts what it draws, all as the first stream's.
void countGenerated() {
  for (uint stream = 0; stream < kVertexStreams; ++stream) {
    if (!exists(tally.generatedQueries[stream])) continue;
    const uint drawn = stream == 0 ? work.draw[0] / tally.corners : 0;
    const uint generated = work.generated[stream];
    add64(tally.generatedQueries[stream], uvec2(generated - drawn, generated < drawn ? kNone : 0));
  }
}

// With a count, it goes on from where the last dispatch has left the offsets.
void main() {
  if (launch.count != 0) offsets = records[1];
  for (step = launch.data; exists(step); step = tally.next) {
    if (tally.kind == kCountDraw) {
      stateAddress = advance(launch.heap, 4 * tally.state);
      if (tally.captures != 0) capture();
      countGenerated();
      continue;
    }
    for (uint i = 0; i < kCaptureBuffers; ++i) {
      const Address counter = tally.counters[i];
      if (tally.kind == kBeginCapture) offsets[i] = exists(counter) ? Words(counter).at[0] : 0;
      if (tally.kind == kEndCapture && exists(counter)) Words(counter).at[0] = offsets[i];
    }
  }
  records[1] = offsets;
}
