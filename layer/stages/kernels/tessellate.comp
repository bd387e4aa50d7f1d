#version 450
#extension GL_GOOGLE_include_directive : require

// Makes one vertex and one primitive.

#include "wide.glsl"
#include "tessellator.glsl"

void main() {
  const uint number = start();
  const Stream stream = work.streams[kTessellated];
  const uint count = work.grids[kPatchGrid].count;
  const uint vertexSums = work.patchCounts;
  const uint primitiveSums = vertexSums + count + 1;
  if (number < stream.vertexCount) {
    const uint owner = search(vertexSums, 1, count, number);
    const uvec3 point = vertexOf(readPatch(owner), number - words[vertexSums + owner]);
    records[stream.firstSlot + number * job.program.slots[kTessellated]] =
        uvec4(floatBitsToUint(vec3(point) * (1.0 / kOne)), owner);
  }
  if (number < stream.primitiveCount) {
    const uint owner = search(primitiveSums, 1, count, number);
    uvec3 corners = primitiveOf(readPatch(owner), number - words[primitiveSums + owner]);
    corners += words[vertexSums + owner];
    const uint size = job.program.corners[kTessellated];
    // With the origin at the upper left, positive area is clockwise.
    if (size == 3 && programHas(kClockwise) == ((launch.flags & kLowerLeftOrigin) != 0)) {
      corners = corners.xzy;
    }
    for (uint i = 0; i < size; ++i) words[stream.indices + number * size + i] = corners[i];
    if (programHas(kEmits)) words[stream.ids + number] = words[work.streams[kAssembled].ids + owner];
  }
}
