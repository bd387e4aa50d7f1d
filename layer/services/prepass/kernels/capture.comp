#version 450
#extension GL_GOOGLE_include_directive : require

// Copies one vertex of each stream to the transform feedback buffers.

#include "wide.glsl"

layout(buffer_reference, buffer_reference_align = 8) readonly buffer Captures { Capture at[]; };

void main() {
  const uint number = start();
  const uint last = job.program.last;
  const uint corners = job.program.corners[last];
  const uint room = work.grids[kGeometryGrid].count * job.program.maxPrimitives * corners;
  const uint count = job.captureCount;
  for (uint i = 0; i < count; ++i) {
    const Capture run = Captures(job.captures).at[rowOf(i, count)];
    if (number >= work.captured[run.stream] * corners) continue;
    const uint vertex = words[work.streams[last].indices + run.stream * room + number];
    const uint from = 4 * (work.streams[last].firstSlot + vertex * job.program.slots[last]) + run.source;
    Words to = Words(advance(run.address, work.captureOffsets[run.binding] + number * run.stride));
    for (uint word = 0; word < run.size; ++word) to.at[word] = words[from + word];
  }
}
