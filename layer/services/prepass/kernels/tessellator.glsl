// Any vertex or primitive of a patch, from its number alone, in Direct3D's pattern: see
// docs/tessellator.md. Levels and coordinates are whole numbers out of kOne.

const uint kOne = 65536;

// The domain, and above it whether the mode is point. Most of the code is for other kinds.
layout(constant_id = 0) const uint kKind = 0;
const uint domain = kKind & 3;
const bool isPointMode = kKind >= 4;
const uint sides = domain == kQuadDomain ? 4 : domain == kTriangleDomain ? 3 : 2;

// Exact for a dividend below 2^19, and far cheaper than integer division.
uint quotient(uint dividend, uint divisor) {
  return uint(int((float(int(dividend)) + 0.5) / float(int(divisor))));
}

// The largest power of two that is not above the number, or 0.
uint highestBit(uint number) {
  return uint(int(uintBitsToFloat(floatBitsToUint(float(int(number))) & 0x7F800000)));
}

uint sum(uvec4 sizes) { return sizes.x + sizes.y + sizes.z + sizes.w; }

// How many come before each of four runs.
uvec4 startsOf(uvec4 sizes) { return uvec4(0, sizes.x, sizes.x + sizes.y, sum(sizes) - sizes.w); }

uint runOf(uvec4 starts, uint number) {
  return uint(number >= starts.y) + uint(number >= starts.z) + uint(number >= starts.w);
}

// Edges.

// As the level rises, a point moves from its place among two segments fewer to its place among all.
struct Edge {
  uint segments;
  uint newest;  // The short segment of the first half.
  uint before;  // The length of a segment when the move starts,
  uint after;   // and when it ends.
  uint left;    // How much of the move is still to come.
};

uint lengthOfOneIn(uint segments) { return quotient(kOne + segments / 2, segments); }

Edge edgeOf(uint level, uint segments) {
  const uint older = max(segments / 2, 1) - 1;
  return Edge(segments, min(2 * (older - highestBit(older)) + 1, older),
              lengthOfOneIn(max(segments, 3) - 2), lengthOfOneIn(segments),
              (segments * kOne - level) / 2);
}

// The second half mirrors the first.
uint pointOn(Edge edge, uint point) {
  const uint k = min(point, edge.segments - point);
  const uint from = (k - uint(k > edge.newest)) * (edge.before * edge.left);
  const uint to = k * (edge.after * (kOne - edge.left));
  const uint place = 2 * k == edge.segments ? kOne / 2 : (from + to + kOne / 2) / kOne;
  return k == point ? place : kOne - place;
}

// Patches and their rings. Ring 0 is the rim. Each ring starts at the corner (0, 1), and its sides
// are in the order of the outer levels.

struct Patch {
  uvec4 outerLevels;
  uvec4 outerSegments;
  Edge across;  // The inner levels, of the odd sides and of the even ones.
  Edge down;
  bool isWhole;  // It is not divided at all.
  uint rim;
  uint vertices;
  uint primitives;
};

Patch patchOf(PatchRow row, uint vertices, uint primitives) {
  const uint kLevelMask = (1 << kLevelBits) - 1;
  const uvec4 outer = uvec4(row.outer[0], row.outer[1], row.outer[2], row.outer[3]);
  const bool isWhole = row.inner[0] == 0;
  const uvec2 inner = max(uvec2(row.inner[0], row.inner[1]), 2 << kLevelBits | kOne + 1);
  return Patch(outer & kLevelMask, outer >> kLevelBits,
               edgeOf(inner.x & kLevelMask, inner.x >> kLevelBits),
               edgeOf(inner.y & kLevelMask, inner.y >> kLevelBits), isWhole, sum(outer >> kLevelBits),
               vertices, primitives);
}

Edge outerEdge(Patch p, uint side) { return edgeOf(p.outerLevels[side], p.outerSegments[side]); }

// The segments of each side of an inner ring.
uvec4 sidesOf(Patch p, uint ring) {
  const uvec2 sizes = uvec2(p.down.segments, p.across.segments) - 2 * ring;
  return uvec4(sizes, sizes.x, sides == 4 ? sizes.y : 0);
}

// The vertices, or the triangles, of a patch: so many for the rim, so many for ring 1, and from
// there on `2 * fall` fewer for each ring.
struct Series {
  uint rim;
  uint first;
  uint fall;
};

Series verticesOf(Patch p) { return Series(p.rim, sum(sidesOf(p, 1)), sides); }

// A ring's triangles join it to the next, with one for each segment of either.
Series trianglesOf(Patch p) {
  const uint next = verticesOf(p).first;
  return Series(p.isWhole ? p.primitives : p.rim + next, 2 * (next - sides), 2 * sides);
}

uint beforeRing(Series s, uint ring) {
  return s.rim + (ring - 1) * (s.first - s.fall * (ring - 2));
}

// Solves beforeRing() for an inner ring. The half keeps a square's root off a whole number.
uint ringOf(Series s, uint number) {
  const uint slope = s.first + s.fall;
  const float square = float(int(slope * slope - 4 * s.fall * (number - s.rim)));
  return 1 + quotient(slope - 1 - uint(int(sqrt(square - 0.5))), 2 * s.fall);
}

// Vertices.

uvec3 isolineVertex(Patch p, uint number) {
  const uint line = quotient(number, p.outerSegments.y + 1);
  const uint point = number - line * (p.outerSegments.y + 1);
  return uvec3(pointOn(outerEdge(p, 1), point), pointOn(outerEdge(p, 0), line), 0);
}

// These place a point that is `along` a side, on a ring that starts at `depth` on the inner edges.
uvec3 onQuad(uint side, uint along, uint depth) {
  const uvec2 point = side % 2 == 0 ? uvec2(depth, kOne - along) : uvec2(along, depth);
  return uvec3(side < 2 ? point : kOne - point, 0);
}

uvec3 onTriangle(uint side, uint along, uint depth) {
  const uint height = (depth * (2 * kOne / 3) + kOne / 2) / kOne;
  const uint placed = (side == 1 ? along : kOne - along) - (height + 1) / 2;
  const uint rest = kOne - height - placed;
  return uvec3(side == 0 ? height : placed, side == 0 ? placed : side == 1 ? height : rest,
               side == 2 ? height : rest);
}

uvec3 onSide(uint side, uint along, uint depth) {
  return mix(onTriangle(side, along, depth), onQuad(side, along, depth), bvec3(sides == 4));
}

uvec3 rimVertex(Patch p, uint number) {
  if (p.isWhole && sides == 4) number = (number + 1) % 4;
  const uvec4 starts = startsOf(p.outerSegments);
  const uint side = runOf(starts, number);
  return onSide(side, pointOn(outerEdge(p, side), number - starts[side]), 0);
}

uvec3 innerVertex(Patch p, uint ring, uint number) {
  number -= beforeRing(verticesOf(p), ring);
  const uvec4 starts = startsOf(sidesOf(p, ring));
  const uint side = runOf(starts, number);
  const uint point = ring + number - starts[side];
  const bool goesDown = side % 2 == 0;
  const uint u = pointOn(p.across, goesDown ? ring : point);
  const uint v = pointOn(p.down, goesDown ? point : ring);
  const bool isCentroid = sides == 3 && 2 * ring == p.across.segments;
  return mix(onSide(side, goesDown ? v : u, goesDown ? u : v),
             uvec3(kOne / 3, kOne / 3, kOne / 3 + 1), bvec3(isCentroid));
}

// Primitives. All triangles have positive area in (u, v).

uvec2 pointOrLine(Patch p, uint number) {
  return isPointMode ? uvec2(number) : number + quotient(number, p.outerSegments.y) + uvec2(0, 1);
}

// Half a side has its segments at marks of a ruler that is 32 long: first at 0, and then at 16, at
// 8 and 24, at 4, 12, 20 and 28, and so on. This is how many of them lie before a mark.
uint beforeMark(uint segments, uint mark) {
  const uint coarse = highestBit(segments);
  return min((mark * coarse + 15) / 16, (mark * coarse + 31) / 32 + segments - coarse);
}

// A triangle between two sides has a segment of one, and a vertex of the other.
struct Join {
  uint passed;   // The outer segments that earlier triangles have.
  bool isOuter;  // Whose segment it has.
};

// Segments are taken in the order of their marks, the inner one first. The inner side lacks mark 0.
Join joinInHalf(uvec2 halves, uint number) {
  uint passed = 0;
  uint turn = 0;  // Each mark has two.
  for (uint stride = 32; stride > 0; stride /= 2) {
    const uint later = turn + stride;
    const uvec2 before = uvec2(beforeMark(halves.x, later / 2),
                               beforeMark(halves.y + 1, (later + 1) / 2) - 1);
    if (before.x + before.y <= number) {
      turn = later;
      passed = before.x;
    }
  }
  return Join(passed, turn % 2 == 1);
}

struct Ring {
  uint first;  // Its first vertex.
  uvec4 sizes;
};

Ring innerRing(Patch p, uint ring) {
  return Ring(beforeRing(verticesOf(p), ring), sidesOf(p, ring));
}

// The vertex that is so many segments from the ring's start. A ring without width is a line, which
// it goes along and comes back on.
uint vertexOf(Ring ring, uint point) {
  const uint back = sum(ring.sizes) - point;
  const bool isLine = min(ring.sizes.x, ring.sizes.y) == 0;
  return ring.first + (isLine || back == 0 ? min(point, back) : point);
}

uvec3 triangleBetween(Ring outer, Ring inner, bool isOnRim, uint number) {
  const uvec4 starts = startsOf(outer.sizes + inner.sizes);
  const uint side = runOf(starts, number);
  number -= starts[side];
  const uvec2 sizes = uvec2(outer.sizes[side], inner.sizes[side]);
  const uvec2 halves = sizes / 2;
  const uint fromEnd = min(number, sizes.x + sizes.y - 1 - number);
  const bool isInMiddle = fromEnd >= halves.x + halves.y;
  const bool isMirrored = !isInMiddle && fromEnd != number;

  // Sides with the same marks, as inner rings always have, take turns.
  Join join = Join((fromEnd + 1) / 2, fromEnd % 2 == 0);
  if (isOnRim && halves.x != halves.y + 1) join = joinInHalf(halves, fromEnd);
  const uint mirrored = sizes.x - join.passed - uint(join.isOuter);
  const uint passed = isInMiddle ? halves.x : isMirrored ? mirrored : join.passed;
  const bool isOuter = isInMiddle ? number - passed == sizes.y - halves.y : join.isOuter;

  // Each earlier triangle of the ring has passed one segment, of one ring or the other.
  const uint a = startsOf(outer.sizes)[side] + passed;
  const uint b = starts[side] + number - a;
  const uvec4 ends = uvec4(vertexOf(outer, a), vertexOf(outer, a + 1), vertexOf(inner, b),
                           vertexOf(inner, b + 1));
  const uvec3 corners = uvec3(ends.x, isOuter ? ends.y : ends.w, ends.z);
  const bool startsInside = isOnRim ? isInMiddle || !isOuter : isMirrored && fromEnd > 0;
  return mix(corners, corners.zxy, bvec3(startsInside));
}

// A last ring that is one segment wide holds a triangle, or a row of cells.
uvec3 centreTriangle(Ring ring, uint number) {
  if (domain == kTriangleDomain) return ring.first + uvec3(0, 1, 2);
  const uint size = sum(ring.sizes);
  const uint cell = number / 2;
  const bool goesDown = ring.sizes.y == 1;
  // The cell's corners, in the ring's order.
  uvec4 c = uvec4(cell, cell + 1, size - 2 - cell, size - 1 - cell) + uint(!goesDown);
  if (c.w == size) c.w = 0;
  const bool hasMiddle = goesDown && ring.sizes.x % 2 == 1;
  const bool isMiddle = hasMiddle && cell == ring.sizes.x / 2;
  if (number % 2 == 1) return ring.first + (isMiddle ? c.xyz : c.wyz);
  return ring.first + (isMiddle ? c.xzw : hasMiddle ? c.xyw : c.wxy);
}

uvec3 rimTriangle(Patch p, uint number) {
  if (p.isWhole) return uvec3(number, number + 1, sides - 1);
  return triangleBetween(Ring(0, p.outerSegments), innerRing(p, 1), true, number);
}

uvec3 innerTriangle(Patch p, uint ring, uint number) {
  number -= beforeRing(trianglesOf(p), ring);
  const Ring outer = innerRing(p, ring);
  if (min(outer.sizes.x, outer.sizes.y) == 1) return centreTriangle(outer, number);
  return triangleBetween(outer, innerRing(p, ring + 1), false, number);
}
