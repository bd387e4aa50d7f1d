#version 450
#extension GL_GOOGLE_include_directive : require

// Writes what is left of one primitive as a fan, each of whose parts has vertices of its own.

#define JOB RemakeJob
#include "layer/services/compute/common.glsl"
#include "clipper.glsl"

layout(local_size_x = kGroupSize) in;

// Negative at both ends of an edge inside the fan, or at the corners that an earlier part has.
vec2 hiding(uint part, uint parts, uint corner) {
  const bool hidesLast = part + 1 < parts && (own.flags & kDrawsCorners) == 0;
  return vec2(part > 0 && corner != 2 ? -1 : 1, hidesLast && corner != 1 ? -1 : 1);
}

// Then it shares that vertex, as in a strip.
bool goesOnFromLastLine(uint number) {
  Words list = Words(own.source.indices);
  return own.corners == 2 && number > 0 && polygon[0].x == 1 &&
         list.at[2 * number - 1] == list.at[2 * number];
}

void main() {
  const uint number = gl_GlobalInvocationID.x;
  own = job;
  const uint primitives = primitivesIn(own.total);
  if (number >= own.count) return;
  words(own.counts)[number] = 0;
  if (number >= primitives) return;
  loadPrimitive(number);
  applyDistances();
  const uint parts = cornerCount < own.corners ? 0 : min(cornerCount - own.corners + 1, own.parts);
  words(own.counts)[number] = parts;
  // Even a line that is gone leaves its end.
  if (parts == 0) polygon[1] = vec3(0, 1, 0);
  const uint first = number * own.parts * own.corners;
  for (uint i = 0; i < max(parts, uint(own.corners == 2)) * own.corners; ++i) {
    const uint part = i / own.corners;
    const uint corner = i % own.corners;
    writeVertex(first + i, polygon[corner == 0 ? 0 : part + corner]);
    words(own.target.indices)[first + i] = first + i;
    if (own.clipping.hiddenEdges != kNone) {
      slotsAt(own.target.records)[(first + i) * own.slots + own.clipping.hiddenEdges / 4].xy =
          floatBitsToUint(hiding(part, parts, corner));
    }
  }
  if (goesOnFromLastLine(number)) words(own.target.indices)[first] = first - 1;
}
