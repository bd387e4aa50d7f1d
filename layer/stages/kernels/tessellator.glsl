// Any vertex or primitive of a patch, from its number alone. Coordinates are integers out of
// 65,536, so that patches agree on the edges they share, whichever way they run along them.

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

struct Edge {
  uint segments;
  uint step;  // The length of a whole segment, out of 128 times kOne.
};

Edge edgeOf(float level, uint spacing) {
  // A NaN inner level counts as the least.
  level = level > 1 ? min(level, spacing == kOddSpacing ? 63 : 64) : 1;
  const uint in256ths = max(uint(ceil(level * 256)), spacing == kEvenSpacing ? 512 : 256);
  uint segments = (in256ths + 255) / 256;
  if (spacing != kEqualSpacing && segments % 2 != (spacing == kOddSpacing ? 1 : 0)) ++segments;
  return Edge(segments, (1U << 31) / (spacing == kEqualSpacing ? 256 * segments : in256ths));
}

// The two short segments lie at the middle, and the second half mirrors the first.
uint pointOn(Edge edge, uint point) {
  const uint k = min(point, edge.segments - point);
  uint place = (k * edge.step + 64) / 128;
  if (2 * k == edge.segments) place = kOne / 2;
  if (2 * k + 1 == edge.segments) place = kOne / 2 - (edge.step + 128) / 256;
  return k == point ? place : kOne - place;
}

// The sides go once round the domain, with its inside on their left in (u, v). The rim's vertices
// and triangles are numbered before the inner ones.
struct Patch {
  uvec4 segments;
  uvec4 steps;
  Edge across;  // The inner levels. A triangle has only the first.
  Edge down;
  bool isWhole;  // It is not divided at all.
  uint rim;
  uint vertices;
  uint primitives;
};

Edge sideOf(Patch p, uint side) { return Edge(p.segments[side], p.steps[side]); }

Patch readPatch(uint number) {
  const uint record = patchRecords + number * patchSlots;
  vec4 outer = uintBitsToFloat(records[record]);
  const vec2 inner = uintBitsToFloat(records[record + 1].xy);
  outer = domain == kQuadDomain ? outer.yzwx : domain == kTriangleDomain ? outer.zxyw : outer;
  Patch p;
  bool isKept = true;
  for (uint i = 0; i < 4; ++i) {
    const Edge edge = edgeOf(outer[i], domain == kIsolineDomain && i == 0 ? kEqualSpacing : spacing);
    // By its bits, since a compiler may assume that no float is NaN.
    const int bits = floatBitsToInt(outer[i]);
    if (i < sides && (bits <= 0 || bits > 0x7F800000)) isKept = false;
    p.steps[i] = edge.step;
    p.segments[i] = i < sides ? edge.segments : 0;
  }
  p.rim = p.segments.x + p.segments.y + p.segments.z + p.segments.w;
  const vec2 levels = domain == kQuadDomain ? inner : inner.xx;
  p.isWhole = p.rim == sides && !(levels.x > 1) && !(levels.y > 1);
  const float kJustAboveOne = 257.0 / 256;
  p.across = edgeOf(levels.x > kJustAboveOne ? levels.x : kJustAboveOne, spacing);
  p.down = edgeOf(levels.y > kJustAboveOne ? levels.y : kJustAboveOne, spacing);

  const uint n = p.across.segments;
  uint inside = (n - 1) * (p.down.segments - 1);
  if (domain == kTriangleDomain) inside = 3 * (n / 2) * (n - n / 2 - 1) + 1 - n % 2;
  if (p.isWhole) inside = 0;
  p.vertices = p.rim + inside;
  p.primitives = p.rim + 2 * inside - 2;  // Of any triangulation of these vertices.
  if (domain == kIsolineDomain) {
    p.vertices = p.segments.x * (p.segments.y + 1);
    p.primitives = p.segments.x * p.segments.y;
  }
  if (isPointMode) p.primitives = p.vertices;
  if (!isKept) p.vertices = p.primitives = 0;
  return p;
}

// How many come before each of four runs.
uvec4 startsOf(uvec4 sizes) { return uvec4(0, sizes.x, sizes.x + sizes.y, sizes.x + sizes.y + sizes.z); }

uint runOf(uvec4 starts, uint number) {
  return uint(number >= starts.y) + uint(number >= starts.z) + uint(number >= starts.w);
}

uvec3 rotated(uvec3 point, uint side) { return side == 0 ? point : side == 1 ? point.zxy : point.yzx; }

// A triangle's inner vertices lie in rings, and ring r has n - 2r segments to a side.
uint beforeRing(uint n, uint ring) { return 3 * (ring - 1) * (n - ring); }

// The last ring before which there are at most `number` of them.
uint ringOf(uint n, uint number) {
  const int square = int((n - 1) * (n - 1) - 4 * quotient(number, 3));
  return (n - uint(int(sqrt(float(max(square, 1)) - 0.5)))) / 2;
}

uvec3 isolineVertex(Patch p, uint number) {
  const uint line = quotient(number, p.segments.y + 1);
  return uvec3(pointOn(sideOf(p, 1), number - line * (p.segments.y + 1)),
               pointOn(sideOf(p, 0), line), 0);
}

// Each side has its first corner.
uvec3 rimVertex(Patch p, uint number) {
  const uvec4 starts = startsOf(p.segments);
  const uint side = runOf(starts, number);
  const uint t = pointOn(sideOf(p, side), number - starts[side]);
  if (domain == kTriangleDomain) return rotated(uvec3(kOne - t, t, 0), side);
  const uvec2 point = side % 2 == 0 ? uvec2(t, 0) : uvec2(kOne, t);
  return uvec3(side < 2 ? point : kOne - point, 0);
}

uvec3 gridVertex(Patch p, uint number) {
  const uint width = p.across.segments - 1;
  const uint row = quotient(number, width);
  return uvec3(pointOn(p.across, number - row * width + 1), pointOn(p.down, row + 1), 0);
}

uvec3 ringVertex(Patch p, uint number) {
  const uint n = p.across.segments;
  const uint ring = ringOf(n, number);
  number -= beforeRing(n, ring);
  const uint each = max(n - 2 * ring, 1);
  const uint side = quotient(number, each);
  const uint s = pointOn(p.across, ring + number - side * each);
  const uint third = quotient(pointOn(p.across, ring) + 1, 3);
  return rotated(uvec3(kOne - s - third, s - third, 2 * third), side);
}

// The last side of a loop ends at its first vertex.
uint wrapped(uint number, uint count) { return number < count ? number : 0; }

uint onRing(Patch p, uint ring, uint side, uint point) {
  const uint n = p.across.segments;
  const uint each = n - 2 * ring;
  return p.rim + beforeRing(n, ring) + wrapped(side * each + point, 3 * each);
}

// On the loop that is next to the rim.
uint insideRim(Patch p, uint side, uint point) {
  if (domain == kTriangleDomain) return onRing(p, 1, side, point);
  const uvec2 last = uvec2(p.across.segments, p.down.segments) - 2;
  uvec2 place = side % 2 == 0 ? uvec2(point, 0) : uvec2(last.x, point);
  if (side >= 2) place = last - place;
  return p.rim + place.y * (last.x + 1) + place.x;
}

// A side of `a` segments is joined to one of `b` by a + b triangles. This is how many of the former
// are used before one of those, and after it.
uvec2 usedAround(uint a, uint b, uint number) {
  const uint before = 2 * number * a + a + b;
  return uvec2(quotient(before, 2 * (a + b)), quotient(before + 2 * a, 2 * (a + b)));
}

uvec4 innerSides(Patch p) {
  const uvec2 sizes = uvec2(p.across.segments, p.down.segments) - 2;
  return uvec4(sizes, sizes.x, sides == 4 ? sizes.y : 0);
}

uint rimTriangles(Patch p) {
  const uvec4 inner = innerSides(p);
  return p.isWhole ? p.primitives : p.rim + inner.x + inner.y + inner.z + inner.w;
}

// All triangles have positive area in (u, v).
uvec3 rimTriangle(Patch p, uint number) {
  if (p.isWhole) return uvec3(0, number + 1, number + 2);
  const uvec4 inner = innerSides(p);
  const uvec4 starts = startsOf(p.segments + inner);
  const uint side = runOf(starts, number);
  number -= starts[side];
  const uvec2 used = usedAround(p.segments[side], inner[side], number);
  const uint outer = startsOf(p.segments)[side] + used.x;
  const uint point = number - used.x;
  return uvec3(wrapped(outer, p.rim),
               used.y > used.x ? wrapped(outer + 1, p.rim) : insideRim(p, side, point + 1),
               insideRim(p, side, point));
}

uvec3 gridTriangle(Patch p, uint number) {
  const uint n = p.across.segments;
  const uint cell = number / 2;
  const uint corner = p.rim + cell + quotient(cell, n - 2);
  return corner + (number % 2 == 0 ? uvec3(0, 1, n) : uvec3(0, n, n - 1));
}

// Twice as many lie before a ring as vertices would if the level were one less.
uvec3 ringTriangle(Patch p, uint number) {
  const uint n = p.across.segments;
  const uint ring = ringOf(n - 1, number / 2);
  const uint a = n - 2 * ring;
  if (a == 1) return p.vertices - uvec3(3, 2, 1);
  number -= 2 * beforeRing(n - 1, ring);
  const uint side = quotient(number, 2 * a - 2);
  number -= side * (2 * a - 2);
  const uvec2 used = usedAround(a, a - 2, number);
  const uint point = number - used.x;
  return uvec3(onRing(p, ring, side, used.x),
               used.y > used.x ? onRing(p, ring, side, used.y) : onRing(p, ring + 1, side, point + 1),
               onRing(p, ring + 1, side, point));
}

uvec3 pointOrLine(Patch p, uint number) {
  return isPointMode ? uvec3(number) : number + quotient(number, p.segments.y) + uvec3(0, 1, 1);
}
