// What BC6H and BC7 share.

// See partitions.h. A constant array would do, but lavapipe builds that anew in every invocation.
layout(binding = 1) readonly buffer Tables { uint partitions[]; };

const uint kNoAnchor = 64;

struct Partition {
  uint second;  // A bit for each texel. Those that `third` has too do not count.
  uint third;
  uvec2 anchors;  // Those after texel 0, in order.
};

Partition partitionOf(uint subsets, uint number) {
  const uint entry = partitions[subsets == 3 ? number + 64 : number];
  const uint word = subsets == 1 ? 0 : entry;
  const uint both = word & word >> 16, higher = both & both - 1, lower = both ^ higher;
  return Partition(word & 0xFFFE, word >> 16 ^ ((word & 1) != 0 ? higher : lower),
                   min(uvec2(findLSB(uvec2(lower, higher))), kNoAnchor));
}

// The 32 bits from this one on.
uint bitsAt(uvec4 block, uint first) {
  const uvec3 words = first < 64 ? block.xyz : uvec3(block.zw, 0);
  return bitsAt((first & 32) == 0 ? words.xy : words.yz, first & 31);
}

// An anchor's index lacks its highest bit, which is 0. This puts it back, unless it is beyond 63.
uvec2 withZeroAt(uvec2 bits, uint place) {
  const uint below = (1u << (place & 31)) - 1;
  const uvec2 kept = place < 32 ? uvec2(below, 0) : uvec2(~0u, place < 64 ? below : ~0u);
  const uvec2 moved = bits & ~kept;
  return (bits & kept) | uvec2(moved.x << 1, moved.y << 1 | moved.x >> 31);
}

// Sixteen indices of equal width.
struct Indices {
  uvec2 rows;  // Rows 0 and 2 in the halves of one word, and rows 1 and 3 in those of the other.
  uint width;
  uint scale;  // 64 * 256 over the highest index.
};

Indices indicesAt(uvec4 block, uint first, uint width, uvec2 anchors) {
  uvec2 bits = uvec2(bitsAt(block, first), bitsAt(block, min(first + 32, 127)));
  bits = withZeroAt(bits, width - 1);
  bits = withZeroAt(bits, (anchors.x + 1) * width - 1);
  bits = withZeroAt(bits, (anchors.y + 1) * width - 1);
  const uint later = width == 4 ? bits.y : bitsAt(bits, 8 * width & 31);
  const uvec2 starts = uvec2(0, 4 * width);
  return Indices(bits.xx >> starts & 0xFFFF | uvec2(later) >> starts << 16, width,
                 width == 2 ? 5461 : width == 3 ? 2341 : 1092);
}

// Of a texel in row 0 or 1, and in the high half of the one two rows below. The specification's
// table of weights is 64 times the index over the highest one, rounded.
uint weightsOf(Indices indices, uint x, uint y) {
  const uint two = indices.rows[y] >> x * indices.width & (0x10001u << indices.width) - 0x10001;
  return two * indices.scale + 0x800080 >> 8 & 0xFF00FF;
}

uint halfOf(uint word, uint which) { return which == 0 ? word & 0xFFFF : word >> 16; }
