#version 450
#extension GL_GOOGLE_include_directive : require

// Moves the indices of one geometry invocation to their place in the list.

#include "wide.glsl"

void main() {
  const uint number = start();
  const uint count = work.grids[kGeometryGrid].count;
  if (number >= count) return;
  const uint corners = job.program.corners[kEmitted];
  const uint room = job.program.maxPrimitives * corners;
  const uint streams = job.program.vertexStreams;
  for (uint stream = 0; stream < streams; ++stream) {
    const uint sums = work.emitCounts + stream * (count + 1) + number;
    const uint from = work.looseIndices + (stream * count + number) * room;
    const uint to = work.streams[kEmitted].indices + stream * count * room + words[sums] * corners;
    const uint size = (words[sums + 1] - words[sums]) * corners;
    for (uint i = 0; i < size; ++i) words[to + i] = words[from + i];
  }
}
