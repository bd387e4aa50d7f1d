#version 450
#extension GL_GOOGLE_include_directive : require

// Goes through a pass's captures in order, to find where each one's vertices go and how many fit.

#define JOB TallyJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 8) buffer Tallies { Tally at[]; };

uint number;
#define tally Tallies(job.tallies).at[number]
#define vectorOf(array) uvec4(array[0], array[1], array[2], array[3])

uvec4 offsets;

void capture(uvec4 generated) {
  const uvec4 strides = vectorOf(tally.strides);
  const uvec4 sizes = vectorOf(tally.sizes);
  const uvec4 fitting = (sizes - min(sizes, offsets)) / max(strides * tally.corners, 1);
  for (uint i = 0; i < kCaptureBuffers; ++i) tally.offsets[i] = offsets[i];
  for (uint stream = 0; stream < kVertexStreams; ++stream) {
    const uvec4 isUsed = uvec4(equal(vectorOf(tally.streams), uvec4(stream))) * min(strides, 1);
    const uvec4 room = fitting | (isUsed - 1);
    const uint count = min(generated[stream], min(min(room.x, room.y), min(room.z, room.w)));
    tally.captured[stream] = count;
    offsets += isUsed * count * tally.corners * strides;
  }
}

void main() {
  offsets = slotsAt(job.offsets)[0];
  for (uint next = 0; next < job.count; ++next) {
    number = rowOf(next, job.count);
    uvec4 stored;
    for (uint i = 0; i < 4; ++i) {
      const Address place = tally.places[rowOf(i, 4)];
      stored[i] = words(orReadable(place))[0] * uint(exists(place));
      if (tally.kind == kEndCapture && exists(place)) words(place)[0] = offsets[i];
    }
    if (tally.kind == kBeginCapture) offsets = stored;
    if (tally.kind == kCaptureDraw) capture(stored);
  }
  slotsAt(job.offsets)[0] = offsets;
}
