#version 450
#extension GL_GOOGLE_include_directive : require

// Makes a run of vertices and a run of primitives, patch by patch. Each kind has a loop of its own,
// since a software rasterizer runs both sides of a branch inside one. For speed too, the ring is
// solved for once in each run, and then counted on.

#define JOB TessellatorJob
#include "layer/services/compute/common.glsl"
#include "tessellator.glsl"

layout(local_size_x = kGroupSize) in;
layout(buffer_reference, buffer_reference_align = 8) readonly buffer Rows { PatchRow at[]; };

TessellatorJob own;
#define rows Rows(own.rows).at

uint firstOf(uint owner, bool ofVertices) {
  return ofVertices ? rows[owner].firstVertex : rows[owner].firstPrimitive;
}

// The patch of an element, which is at least `from`, and most often that one.
uint ownerOf(uint element, uint from, bool ofVertices) {
  for (uint left = firstOf(from + 1, ofVertices) > element ? 1 : own.patches - from; left > 1;) {
    const uint halfway = left / 2;
    if (firstOf(from + halfway, ofVertices) <= element) from += halfway;
    left -= halfway;
  }
  return from;
}

void putVertex(uint number, uvec3 point, uint owner) {
  slotsAt(own.target.records)[number * own.slots] =
      uvec4(floatBitsToUint(vec3(ivec3(point)) * (1.0 / kOne)), owner);
}

void makeVertices(uint next, uint end) {
  for (uint owner = 0; next < end; ++owner) {
    owner = ownerOf(next, owner, true);
    const PatchRow row = rows[owner];
    const uint first = row.firstVertex;
    const Patch p = patchOf(row, firstOf(owner + 1, true) - first, 0);
    const uint last = min(p.vertices, end - first);
    uint i = next - first;
    if (domain == kIsolineDomain) {
      for (; i < last; ++i) putVertex(first + i, isolineVertex(p, i), owner);
    } else {
      for (; i < min(last, p.rim); ++i) putVertex(first + i, rimVertex(p, i), owner);
      for (uint ring = ringOf(verticesOf(p), i); i < last; ++i) {
        putVertex(first + i, innerVertex(p, ring, i), owner);
        ring += uint(i + 1 == beforeRing(verticesOf(p), ring + 1));
      }
    }
    next = first + last;
  }
}

void putTriangle(uint number, uvec3 corners) {
  const bool reverses = (own.flags & kReversesWinding) != 0;
  Words indices = Words(own.target.indices);
  indices.at[3 * number] = corners.x;
  indices.at[3 * number + 1] = reverses ? corners.z : corners.y;
  indices.at[3 * number + 2] = reverses ? corners.y : corners.z;
}

void makePrimitives(uint next, uint end) {
  for (uint owner = 0; next < end; ++owner) {
    owner = ownerOf(next, owner, false);
    const PatchRow row = rows[owner];
    const uint first = row.firstPrimitive;
    const uint base = row.firstVertex;
    const Patch p = patchOf(row, 0, firstOf(owner + 1, false) - first);
    const uint last = min(p.primitives, end - first);
    uint i = next - first;
    if (isPointMode || domain == kIsolineDomain) {
      const uint corners = isPointMode ? 1 : 2;
      for (; i < last; ++i) {
        const uvec2 ends = base + pointOrLine(p, i);
        words(own.target.indices)[(first + i) * corners] = ends.x;
        words(own.target.indices)[(first + i + 1) * corners - 1] = ends.y;
      }
    } else {
      const Series triangles = trianglesOf(p);
      for (; i < min(last, triangles.rim); ++i) putTriangle(first + i, base + rimTriangle(p, i));
      for (uint ring = ringOf(triangles, i); i < last; ++i) {
        putTriangle(first + i, base + innerTriangle(p, ring, i));
        ring += uint(i + 1 == beforeRing(triangles, ring + 1));
      }
    }
    for (; next < first + last && own.hasIds != 0; ++next) words(own.target.ids)[next] = row.id;
    next = first + last;
  }
}

void main() {
  const uint first = gl_GlobalInvocationID.x * kTessellatorBatch;
  own = job;
  makeVertices(first, min(first + kTessellatorBatch, firstOf(own.patches, true)));
  makePrimitives(first, min(first + kTessellatorBatch, firstOf(own.patches, false)));
}
