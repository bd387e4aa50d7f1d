#version 450
#extension GL_GOOGLE_include_directive : require

// Makes a run of vertices and a run of primitives, patch by patch. Each kind has a loop of its own,
// since a software rasterizer runs both sides of a branch inside one. For speed too,
// the ring is solved for once in each run, and then counted on.

#include "wide.glsl"
#include "tessellator.glsl"

Stream stream;
uint patchCount;
uint vertexSums;

// The patch of an element, which is at least `from`, and most often that one.
uint ownerOf(uint sums, uint element, uint from) {
  const uint candidates = words[sums + from + 1] > element ? 1 : patchCount - from;
  return from + search(sums + from, 1, candidates, element);
}

void putVertex(uint record, uvec3 point, uint owner) {
  records[record] = uvec4(floatBitsToUint(vec3(ivec3(point)) * (1.0 / kOne)), owner);
}

void makeVertices(uint next, uint end) {
  const uint slots = job.program.slots[kTessellated];
  for (uint owner = 0; next < end; ++owner) {
    owner = ownerOf(vertexSums, next, owner);
    const Patch p = readPatch(owner);
    const uint first = words[vertexSums + owner];
    const uint record = stream.firstSlot + first * slots;
    const uint last = min(p.vertices, end - first);
    uint i = next - first;
    for (; i < last && domain == kIsolineDomain; ++i) {
      putVertex(record + i * slots, isolineVertex(p, i), owner);
    }
    for (; i < min(last, p.rim); ++i) putVertex(record + i * slots, rimVertex(p, i), owner);
    for (uint ring = ringOf(verticesOf(p), i); i < last; ++i) {
      putVertex(record + i * slots, innerVertex(p, ring, i), owner);
      ring += uint(i + 1 == beforeRing(verticesOf(p), ring + 1));
    }
    next = first + last;
  }
}

bool reverses;

void putTriangle(uint number, uvec3 corners) {
  const uint place = stream.indices + 3 * number;
  words[place] = corners.x;
  words[place + 1] = reverses ? corners.z : corners.y;
  words[place + 2] = reverses ? corners.y : corners.z;
}

void makePrimitives(uint next, uint end) {
  const uint sums = vertexSums + patchCount + 1;
  const uint corners = job.program.corners[kTessellated];
  const uint patchIds = work.streams[kAssembled].ids;
  // With the origin at the upper left, positive area is clockwise.
  reverses = programHas(kClockwise) == ((launch.flags & kLowerLeftOrigin) != 0);
  for (uint owner = 0; next < end; ++owner) {
    owner = ownerOf(sums, next, owner);
    const Patch p = readPatch(owner);
    const uint first = words[sums + owner];
    const uint base = words[vertexSums + owner];
    const uint last = min(p.primitives, end - first);
    uint i = next - first;
    for (; i < last && corners < 3; ++i) {
      const uvec2 ends = base + pointOrLine(p, i);
      words[stream.indices + (first + i) * corners] = ends.x;
      words[stream.indices + (first + i + 1) * corners - 1] = ends.y;
    }
    const Series triangles = trianglesOf(p);
    for (; i < min(last, triangles.rim); ++i) putTriangle(first + i, base + rimTriangle(p, i));
    for (uint ring = ringOf(triangles, i); i < last; ++i) {
      putTriangle(first + i, base + innerTriangle(p, ring, i));
      ring += uint(i + 1 == beforeRing(triangles, ring + 1));
    }
    const uint id = words[patchIds + owner];
    for (; next < first + last && stream.ids != 0; ++next) words[stream.ids + next] = id;
    next = first + last;
  }
}

void main() {
  const uint first = start() * kTessellatorBatch;
  readProgram();
  stream = work.streams[kTessellated];
  patchCount = work.grids[kPatchGrid].count;
  vertexSums = work.patchCounts;
  makeVertices(first, min(first + kTessellatorBatch, stream.vertexCount));
  makePrimitives(first, min(first + kTessellatorBatch, stream.primitiveCount));
}
