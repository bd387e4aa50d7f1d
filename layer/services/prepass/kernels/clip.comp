#version 450
#extension GL_GOOGLE_include_directive : require

// Writes what is left of one primitive as a fan, each of whose parts has vertices of its own.

#include "wide.glsl"
#include "clipper.glsl"

void writeVertex(uint record, vec3 weights) {
  const bool provokesLast = (launch.flags & kProvokesLast) != 0;
  const vec3 w = weights * valuesAt(job.program.position + 3);
  const bool isCorner = max(weights.x, max(weights.y, weights.z)) == 1;
  const vec3 onScreen = isCorner ? weights : w / (w.x + w.y + w.z);
  const uint slots = job.program.slots[kClipped];
  for (uint slot = 0; slot < slots; ++slot) {
    const uvec3 from = sources / 4 + slot;
    const uvec4 a = records[from.x], b = records[from.y], c = records[from.z];
    const uint blends = Words(job.blends).at[slot];
    uvec4 value = provokesLast ? c : a;
    for (uint i = 0; i < 4; ++i) {
      const uint blend = blends >> 2 * i & 3;
      const vec3 values = uintBitsToFloat(uvec3(a[i], b[i], c[i]));
      if (blend != kFlat) value[i] = floatBitsToUint(weigh(blend == kSmooth ? weights : onScreen, values));
    }
    records[record + slot] = value;
  }
}

// Negative at both ends of an edge inside the fan, or at the corners that an earlier part has.
vec2 hiding(uint part, uint parts, uint corner) {
  const bool hidesLast = part + 1 < parts && (launch.flags & kDrawsCorners) == 0;
  return vec2(part > 0 && corner != 2 ? -1 : 1, hidesLast && corner != 1 ? -1 : 1);
}

void main() {
  const uint number = start();
  const Stream stream = work.streams[kClipped];
  if (number >= work.drawn.primitiveCount || stream.primitiveCount == 0) return;
  const uint first = words[work.clipCounts + number];
  const uint found = clipPrimitive(number);
  // The count was made by other code, which may round otherwise. Spare parts have no area.
  const uint parts = words[work.clipCounts + number + 1] - first;
  const uint corners = job.program.corners[kClipped];
  for (uint i = 0; i < parts * corners; ++i) {
    const uint part = i / corners;
    const uint corner = i % corners;
    const uint vertex = first * corners + i;
    const uint record = stream.firstSlot + vertex * job.program.slots[kClipped];
    writeVertex(record, polygon[corner == 0 || part >= found ? 0 : part + corner]);
    words[stream.indices + vertex] = vertex;
    if (job.program.primitiveId != kNone) {
      words[4 * record + job.program.primitiveId] = words[work.drawn.ids + number];
    }
    if (job.program.hiddenEdges != kNone) {
      records[record + job.program.hiddenEdges / 4].xy = floatBitsToUint(hiding(part, parts, corner));
    }
  }
}
