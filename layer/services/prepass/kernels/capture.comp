#version 450
#extension GL_GOOGLE_include_directive : require

// Copies one vertex of a stream to the transform feedback buffers.

#define JOB CaptureJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;
layout(buffer_reference, buffer_reference_align = 8) readonly buffer Captures { Capture at[]; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer TallyAt { Tally it; };

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const CaptureJob own = job;
  if (number >= TallyAt(own.tally).it.captured[own.stream] * own.corners) return;
  const uint record = 4 * words(own.source.indices)[number] * own.slots;
  for (uint i = 0; i < own.captureCount; ++i) {
    const Capture run = Captures(own.captures).at[rowOf(i, own.captureCount)];
    if (run.stream != own.stream) continue;
    const uint offset = TallyAt(own.tally).it.offsets[run.binding] + number * run.stride;
    Words to = Words(advance(run.address, offset));
    for (uint word = 0; word < run.size; ++word) {
      to.at[word] = words(own.source.records)[record + run.source + word];
    }
  }
}
