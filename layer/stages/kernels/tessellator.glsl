// Any vertex or primitive of a patch, from its number alone. Coordinates are integers out of
// 65,536, so that patches agree on the edges they share, whichever way they run along them.

const uint kOne = 65536;

struct Edge {
  uint level;  // In 256ths.
  uint segments;
};

Edge edgeOf(float level, uint spacing) {
  // A NaN inner level counts as the least.
  level = level > 1 ? min(level, spacing == kOddSpacing ? 63 : 64) : 1;
  const uint fixedLevel = max(uint(ceil(level * 256)), spacing == kEvenSpacing ? 512 : 256);
  uint segments = (fixedLevel + 255) / 256;
  if (spacing == kEqualSpacing) return Edge(256 * segments, segments);
  if (segments % 2 != (spacing == kOddSpacing ? 1 : 0)) ++segments;
  return Edge(fixedLevel, segments);
}

// The two short segments lie at the middle, and the second half mirrors the first.
uint pointOn(Edge edge, uint point) {
  const uint k = min(point, edge.segments - point);
  uint place = k * 256 * kOne / edge.level;
  if (2 * k == edge.segments) place = kOne / 2;
  if (2 * k + 1 == edge.segments) place = kOne / 2 - 128 * kOne / edge.level;
  return k == point ? place : kOne - place;
}

// The sides go once round the domain, with its inside on their left in (u, v).
struct Patch {
  uint domain;
  uint sides;
  uvec4 levels;
  uvec4 segments;
  Edge inner[2];
  bool isWhole;  // It is not divided at all.
  uint vertices;
  uint primitives;
};

Edge sideOf(Patch p, uint side) { return Edge(p.levels[side], p.segments[side]); }
uint outerVertices(Patch p) { return p.segments.x + p.segments.y + p.segments.z + p.segments.w; }

Patch readPatch(uint number) {
  const uint record = work.patches + number * job.program.patchSlots;
  vec4 outer = uintBitsToFloat(records[record]);
  const vec2 inner = uintBitsToFloat(records[record + 1].xy);
  const uint spacing = job.program.spacing;
  Patch p;
  p.domain = job.program.domain;
  p.sides = p.domain == kQuadDomain ? 4 : p.domain == kTriangleDomain ? 3 : 2;
  outer = p.domain == kQuadDomain ? outer.yzwx : p.domain == kTriangleDomain ? outer.zxyw : outer;
  bool isKept = true;
  for (uint i = 0; i < 4; ++i) {
    const Edge edge = edgeOf(outer[i], p.domain == kIsolineDomain && i == 0 ? kEqualSpacing : spacing);
    // By its bits, since a compiler may assume that no float is NaN.
    const int bits = floatBitsToInt(outer[i]);
    if (i < p.sides && (bits <= 0 || bits > 0x7F800000)) isKept = false;
    p.levels[i] = edge.level;
    p.segments[i] = i < p.sides ? edge.segments : 0;
  }
  p.inner[0] = edgeOf(inner.x, spacing);
  p.inner[1] = edgeOf(p.domain == kQuadDomain ? inner.y : inner.x, spacing);
  const uint rim = outerVertices(p);
  p.isWhole = rim == p.sides && p.inner[0].segments == 1 && p.inner[1].segments == 1;
  if (p.inner[0].segments == 1) p.inner[0] = edgeOf(257.0 / 256, spacing);
  if (p.inner[1].segments == 1) p.inner[1] = edgeOf(257.0 / 256, spacing);

  const uint n = p.inner[0].segments;
  uint inside = (n - 1) * (p.inner[1].segments - 1);
  if (p.domain == kTriangleDomain) inside = 3 * (n / 2) * (n - n / 2 - 1) + 1 - n % 2;
  if (p.isWhole) inside = 0;
  p.vertices = rim + inside;
  p.primitives = rim + 2 * inside - 2;  // Of any triangulation of these vertices.
  if (p.domain == kIsolineDomain) {
    p.vertices = p.segments.x * (p.segments.y + 1);
    p.primitives = p.segments.x * p.segments.y;
  }
  if (programHas(kPointMode)) p.primitives = p.vertices;
  if (!isKept) p.vertices = p.primitives = 0;
  return p;
}

uvec3 rotated(uvec3 point, uint side) { return side == 0 ? point : side == 1 ? point.zxy : point.yzx; }

// A triangle's inner vertices lie in rings, and ring r has n - 2r segments to a side.
uint beforeRing(uint n, uint ring) { return 3 * (ring - 1) * (n - ring); }

// The outer vertices come first, and each side has its first corner.
uvec3 vertexOf(Patch p, uint number) {
  if (p.domain == kIsolineDomain) {
    const uint each = p.segments.y + 1;
    return uvec3(pointOn(sideOf(p, 1), number % each), pointOn(sideOf(p, 0), number / each), 0);
  }
  for (uint side = 0; side < p.sides; ++side) {
    if (number < p.segments[side]) {
      const uint t = pointOn(sideOf(p, side), number);
      if (p.domain == kTriangleDomain) return rotated(uvec3(kOne - t, t, 0), side);
      const uvec2 point = side % 2 == 0 ? uvec2(t, 0) : uvec2(kOne, t);
      return uvec3(side < 2 ? point : kOne - point, 0);
    }
    number -= p.segments[side];
  }
  const uint n = p.inner[0].segments;
  if (p.domain == kQuadDomain) {
    return uvec3(pointOn(p.inner[0], number % (n - 1) + 1),
                 pointOn(p.inner[1], number / (n - 1) + 1), 0);
  }
  uint ring = 1;
  while (ring < n / 2 && beforeRing(n, ring + 1) <= number) ++ring;
  number -= beforeRing(n, ring);
  const uint each = max(n - 2 * ring, 1);
  const uint s = pointOn(p.inner[0], ring + number % each);
  const uint third = pointOn(p.inner[0], ring) / 3;
  return rotated(uvec3(kOne - s - third, s - third, 2 * third), number / each);
}

uint onRim(Patch p, uint side, uint point) {
  for (uint i = 0; i < side; ++i) point += p.segments[i];
  return point % outerVertices(p);
}

uint onRing(Patch p, uint ring, uint side, uint point) {
  const uint n = p.inner[0].segments;
  if (p.domain == kTriangleDomain) {
    const uint each = n - 2 * ring;
    return outerVertices(p) + beforeRing(n, ring) + (side * each + point) % max(3 * each, 1);
  }
  const uvec2 last = uvec2(n, p.inner[1].segments) - 2;
  uvec2 place = side % 2 == 0 ? uvec2(point, 0) : uvec2(last.x, point);
  if (side >= 2) place = last - place;
  return outerVertices(p) + place.y * (n - 1) + place.x;
}

// Joins a side of `a` segments to the one of `b` inside it. Ring 0 is the rim.
uvec3 join(Patch p, uint ring, uint side, uint a, uint b, uint number) {
  const uvec2 used = (2 * (number + uvec2(0, 1)) * a + a + b) / (2 * (a + b));
  const uvec2 outer = ring == 0 ? uvec2(onRim(p, side, used.x), onRim(p, side, used.y))
                                : uvec2(onRing(p, ring, side, used.x), onRing(p, ring, side, used.y));
  const uint inner = number - used.x;
  return uvec3(outer.x, used.y > used.x ? outer.y : onRing(p, ring + 1, side, inner + 1),
               onRing(p, ring + 1, side, inner));
}

// Triangles have positive area in (u, v).
uvec3 primitiveOf(Patch p, uint number) {
  if (programHas(kPointMode)) return uvec3(number);
  if (p.domain == kIsolineDomain) return number + number / p.segments.y + uvec3(0, 1, 1);
  if (p.isWhole) return uvec3(0, number + 1, number + 2);
  for (uint side = 0; side < p.sides; ++side) {
    const uint b = (side % 2 == 0 ? p.inner[0].segments : p.inner[1].segments) - 2;
    if (number < p.segments[side] + b) return join(p, 0, side, p.segments[side], b, number);
    number -= p.segments[side] + b;
  }
  const uint n = p.inner[0].segments;
  if (p.domain == kQuadDomain) {
    const uint cell = number / 2;
    const uint corner = outerVertices(p) + cell + cell / (n - 2);
    return corner + (number % 2 == 0 ? uvec3(0, 1, n) : uvec3(0, n, n - 1));
  }
  for (uint ring = 1; ring < n / 2; ++ring) {
    const uint a = n - 2 * ring;
    const uint each = 2 * a - 2;
    if (number < 3 * each) return join(p, ring, number / each, a, a - 2, number % each);
    number -= 3 * each;
  }
  return p.vertices - uvec3(3, 2, 1);
}
