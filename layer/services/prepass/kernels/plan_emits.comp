#version 450
#extension GL_GOOGLE_include_directive : require

// Sums what the invocations of a geometry shader have emitted, where that was not proven.

#include "planning.glsl"
#include "scan.glsl"

void main() {
  start();
  if (!programHas(kEmits) || programHas(kHasProvenCount)) return;
  const uint count = work.grids[kGeometryGrid].count;
  Stream drawn = work.streams[kEmitted];
  drawn.indices +=
      job.rasterStream * count * job.program.maxPrimitives * job.program.corners[kEmitted];
  for (uint i = 0; i < job.program.vertexStreams; ++i) {
    const uint total = scanCounts(work.emitCounts + i * (count + 1), count);
    if (gl_LocalInvocationIndex == 0) work.generated[i] = total;
    if (i == job.rasterStream) drawn.primitiveCount = total;
  }
  if (gl_LocalInvocationIndex == 0) prepareDrawing(drawn);
}
