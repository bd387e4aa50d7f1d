#version 450
#extension GL_GOOGLE_include_directive : require

// Sums what the patches will make.

#include "planning.glsl"
#include "scan.glsl"

void main() {
  start();
  if (!programHas(kTessellates)) return;
  const uint count = work.grids[kPatchGrid].count;
  const uint vertices = scanCounts(work.patchCounts, count);
  const uint primitives = scanCounts(work.patchCounts + count + 1, count);
  if (gl_LocalInvocationIndex == 0 && primitives > 0) {
    const Stream stream = makeStream(kTessellated, vertices, primitives, programHas(kEmits));
    sizeGrid(kTessellatorGrid, max(vertices, primitives), kGroupSize * kTessellatorBatch);
    sizeGrid(kEvaluationGrid, vertices, kGroupSize);
    prepareGeometry(stream);
  }
}
