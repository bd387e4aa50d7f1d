// Any vertex or primitive of a patch, from its number alone, in Direct3D's pattern: see
// docs/tessellator.md. Levels and coordinates are whole numbers out of kOne.

const uint kOne = 65536;

// The job's, which are read once.
uint domain;
uint spacing;
uint sides;
uint patchRecords;
uint patchSlots;
bool isPointMode;

void readProgram() {
  domain = job.program.domain;
  spacing = job.program.spacing;
  sides = domain == kQuadDomain ? 4 : domain == kTriangleDomain ? 3 : 2;
  patchRecords = work.patches;
  patchSlots = job.program.patchSlots;
  isPointMode = programHas(kPointMode);
}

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

// Levels and edges.

// By its bits, since a compiler may assume that no float is NaN.
bool isPositive(uint bits) { return bits > 0 && bits <= 0x7F800000; }

uint levelOf(uint bits, uint spacing) {
  const float level = clamp(isPositive(bits) ? uintBitsToFloat(bits) : 1,
                            spacing == kEvenSpacing ? 2 : 1, spacing == kOddSpacing ? 63 : 64);
  return uint(int(roundEven((spacing == kEqualSpacing ? ceil(level) : level) * kOne)));
}

uint segmentsOf(uint level, uint spacing) {
  const uint whole = (level + kOne - 1) / kOne;
  return spacing == kOddSpacing ? whole | 1 : spacing == kEvenSpacing ? whole + whole % 2 : whole;
}

uint lengthOfOneIn(uint segments) { return quotient(kOne + segments / 2, segments); }

// A point moves from its place among two segments fewer to its place among all of them, as the
// level rises. The second half mirrors the first.
uint pointOn(uint level, uint segments, uint point) {
  const uint k = min(point, segments - point);
  const uint older = max(segments / 2, 1) - 1;
  const uint newest = older == 0 ? 0 : 2 * (older - highestBit(older)) + 1;
  const uint from = (k > newest ? k - 1 : k) * lengthOfOneIn(max(segments, 3) - 2);
  const uint to = k * lengthOfOneIn(segments);
  const uint left = (segments * kOne - level) / 2;
  uint place = (from * left + to * (kOne - left) + kOne / 2) / kOne;
  if (2 * k == segments) place = kOne / 2;
  return k == point ? place : kOne - place;
}

// Patches and their rings. Ring 0 is the rim. Each ring starts at the corner (0, 1), and its sides
// are in the order of the outer levels.

struct Patch {
  uvec4 outerLevels;
  uvec4 outerSegments;
  uvec2 innerLevels;  // Along the even sides, and along the odd ones.
  uvec2 innerSegments;
  bool isWhole;  // It is not divided at all.
  uint vertices;
  uint primitives;
};

// The segments of each side.
uvec4 sidesOf(Patch p, uint ring) {
  const uvec2 inner = p.innerSegments - 2 * ring;
  return ring == 0 ? p.outerSegments : uvec4(inner, inner.x, sides == 4 ? inner.y : 0);
}

Patch readPatch(uint number) {
  const uint record = patchRecords + number * patchSlots;
  const uvec4 outer = records[record];
  const uvec2 inner = records[record + 1].xy;
  Patch p;
  bool isKept = true;
  for (uint i = 0; i < 4; ++i) {
    const uint own = domain == kIsolineDomain && i == 0 ? kEqualSpacing : spacing;
    if (i < sides && !isPositive(outer[i])) isKept = false;
    p.outerLevels[i] = levelOf(outer[i], own);
    p.outerSegments[i] = i < sides ? segmentsOf(p.outerLevels[i], own) : 0;
  }
  const uint rim = sum(p.outerSegments);
  const uvec2 levels = uvec2(levelOf(sides == 4 ? inner.y : inner.x, spacing),
                             levelOf(inner.x, spacing));
  p.isWhole = rim == sides && levels == uvec2(kOne);
  p.innerLevels = max(levels, kOne + 1);
  p.innerSegments = uvec2(segmentsOf(p.innerLevels.x, spacing),
                          segmentsOf(p.innerLevels.y, spacing));

  const uint n = p.innerSegments.x;
  uint inside = (n - 1) * (p.innerSegments.y - 1);
  if (domain == kTriangleDomain) inside = 3 * (n / 2) * (n - n / 2 - 1) + 1 - n % 2;
  if (p.isWhole) inside = 0;
  p.vertices = rim + inside;
  p.primitives = rim + 2 * inside - 2;  // Of any triangulation of these vertices.
  if (domain == kIsolineDomain) {
    p.vertices = p.outerSegments.x * (p.outerSegments.y + 1);
    p.primitives = p.outerSegments.x * p.outerSegments.y;
  }
  if (isPointMode) p.primitives = p.vertices;
  if (!isKept) p.vertices = p.primitives = 0;
  return p;
}

// The vertices, or the triangles, of a patch: so many for the rim, so many for ring 1, and from
// there on `2 * fall` fewer for each ring.
struct Series {
  uint rim;
  uint first;
  uint fall;
};

Series verticesOf(Patch p) { return Series(sum(p.outerSegments), sum(sidesOf(p, 1)), sides); }

// A ring's triangles join it to the next, with one for each segment of either.
Series trianglesOf(Patch p) {
  const Series vertices = verticesOf(p);
  return Series(vertices.rim + vertices.first, 2 * (vertices.first - sides), 2 * sides);
}

uint beforeRing(Series s, uint ring) {
  return ring == 0 ? 0 : s.rim + (ring - 1) * (s.first - s.fall * (ring - 2));
}

// Solves beforeRing() for the ring. The half keeps a perfect square's root off a whole number.
uint ringOf(Series s, uint number) {
  if (number < s.rim) return 0;
  const uint slope = s.first + s.fall;
  const uint root = uint(int(sqrt(float(int(slope * slope - 4 * s.fall * (number - s.rim))) - 0.5)));
  return 1 + quotient(slope - root - 1, 2 * s.fall);
}

// Vertices.

uvec3 isolineVertex(Patch p, uint number) {
  const uint line = quotient(number, p.outerSegments.y + 1);
  const uint point = number - line * (p.outerSegments.y + 1);
  return uvec3(pointOn(p.outerLevels.y, p.outerSegments.y, point),
               pointOn(p.outerLevels.x, p.outerSegments.x, line), 0);
}

uvec3 onQuad(uint side, uint along, uint depth) {
  const uvec2 point = side % 2 == 0 ? uvec2(depth, kOne - along) : uvec2(along, depth);
  return uvec3(side < 2 ? point : kOne - point, 0);
}

uvec3 onTriangle(uint side, uint along, uint depth) {
  const uint height = (depth * (2 * kOne / 3) + kOne / 2) / kOne;
  const uint placed = (side == 1 ? along : kOne - along) - (height + 1) / 2;
  const uint rest = kOne - height - placed;
  return side == 0   ? uvec3(height, placed, rest)
         : side == 1 ? uvec3(placed, height, rest)
                     : uvec3(placed, rest, height);
}

uvec3 ringVertex(Patch p, uint number) {
  if (p.isWhole && sides == 4) number = (number + 1) % 4;
  const uint ring = ringOf(verticesOf(p), number);
  number -= beforeRing(verticesOf(p), ring);
  const uvec4 starts = startsOf(sidesOf(p, ring));
  const uint side = runOf(starts, number);
  const uint axis = side % 2;
  const uint along = pointOn(ring == 0 ? p.outerLevels[side] : p.innerLevels[axis],
                             ring == 0 ? p.outerSegments[side] : p.innerSegments[axis],
                             ring + number - starts[side]);
  const uint depth = pointOn(p.innerLevels[1 - axis], p.innerSegments[1 - axis], ring);
  if (domain == kQuadDomain) return onQuad(side, along, depth);
  const bool isCentre = 2 * ring == p.innerSegments.x;
  return isCentre ? uvec3(kOne / 3, kOne / 3, kOne / 3 + 1) : onTriangle(side, along, depth);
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
  uvec2 passed;  // The outer and the inner segments that earlier triangles have.
  bool isOuter;  // Whose segment it has.
};

// Segments are taken in the order of their marks, the inner one first. The inner side lacks mark 0.
Join joinInHalf(uvec2 halves, uint number) {
  uvec2 passed = uvec2(0);
  uint turn = 0;  // Each mark has two.
  for (uint stride = 32; stride > 0; stride /= 2) {
    const uint later = turn + stride;
    const uvec2 before = uvec2(beforeMark(halves.x, later / 2),
                               beforeMark(halves.y + 1, (later + 1) / 2) - 1);
    if (before.x + before.y <= number) {
      turn = later;
      passed = before;
    }
  }
  return Join(passed, turn % 2 == 1);
}

// The ends of one of a side's segments.
uvec2 segmentOf(Patch p, uint ring, uint side, uint segment) {
  const uvec4 sizes = sidesOf(p, ring);
  const uint size = sum(sizes);
  uvec2 ends = startsOf(sizes)[side] + segment + uvec2(0, 1);
  // A ring without width is a line, which it goes along and comes back on.
  if (min(sizes.x, sizes.y) == 0) ends = min(ends, size - ends);
  return beforeRing(verticesOf(p), ring) + mix(ends, uvec2(0), equal(ends, uvec2(size)));
}

uvec3 sideTriangle(Patch p, uint ring, uint number) {
  const uvec4 outer = sidesOf(p, ring);
  const uvec4 inner = sidesOf(p, ring + 1);
  const uvec4 starts = startsOf(outer + inner);
  const uint side = runOf(starts, number);
  number -= starts[side];

  const uvec2 sizes = uvec2(outer[side], inner[side]);
  const uvec2 halves = sizes / 2;
  const uint fromEnd = min(number, sizes.x + sizes.y - 1 - number);
  const bool isInMiddle = fromEnd >= halves.x + halves.y;
  const bool isMirrored = !isInMiddle && fromEnd != number;
  Join join = joinInHalf(halves, fromEnd);
  if (isMirrored) join.passed = sizes - join.passed - uvec2(join.isOuter, !join.isOuter);
  if (isInMiddle) {
    join.passed = uvec2(halves.x, number - halves.x);
    join.isOuter = join.passed.y == sizes.y - halves.y;
  }

  const uvec2 a = segmentOf(p, ring, side, join.passed.x);
  const uvec2 b = segmentOf(p, ring + 1, side, join.passed.y);
  const uvec3 corners = uvec3(a.x, join.isOuter ? a.y : b.y, b.x);
  const bool startsInside = ring == 0 ? isInMiddle || !join.isOuter : isMirrored && fromEnd > 0;
  return startsInside ? corners.zxy : corners;
}

// A last ring that is one segment wide holds a triangle, or a row of cells.
uvec3 centreTriangle(Patch p, uvec2 sizes, uint number) {
  if (domain == kTriangleDomain) return p.vertices - uvec3(3, 2, 1);
  const uint size = 2 * (sizes.x + sizes.y);
  const uint cell = number / 2;
  const bool isFirst = number % 2 == 0;
  const uint turned = uint(sizes.y > 1);
  // The cell's corners, in the ring's order.
  const uvec4 c = p.vertices - size + turned + uvec4(cell, cell + 1, size - 2 - cell, size - 1 - cell) -
                  uvec4(0, 0, 0, cell == 0 ? turned * size : 0);
  const bool hasMiddle = sizes.y == 1 && sizes.x % 2 == 1;
  if (hasMiddle && cell == sizes.x / 2) return isFirst ? c.xzw : c.xyz;
  return !isFirst ? c.wyz : hasMiddle ? c.xyw : c.wxy;
}

uvec3 ringTriangle(Patch p, uint number) {
  if (p.isWhole) return uvec3(number, number + 1, sides - 1);
  const uint ring = ringOf(trianglesOf(p), number);
  number -= beforeRing(trianglesOf(p), ring);
  const uvec2 sizes = sidesOf(p, ring).xy;
  if (ring > 0 && min(sizes.x, sizes.y) == 1) return centreTriangle(p, sizes, number);
  return sideTriangle(p, ring, number);
}
