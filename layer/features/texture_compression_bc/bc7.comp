#version 450
#extension GL_GOOGLE_include_directive : require

// BC7, to four bytes a texel. Neighbours have different modes, so no branch depends on the mode.

#include "decoder.glsl"
#include "bptc.glsl"

// A column of the specification's table of modes.
#define BY_MODE(a, b, c, d, e, f, g, h) \
  ((a | b << 4 | c << 8 | d << 12 | e << 16 | f << 20 | g << 24 | uint(h) << 28) >> 4 * mode & 15)

// Fills the low bits of each byte from its high ones. `ones` has the lowest bit of each.
uint widened(uint bytes, uint bits, uint ones) {
  return bytes | bytes >> bits & (255u >> bits) * ones;
}

// Red and blue share a word, as do green and alpha, so one product interpolates two channels.
uvec2 spread(uint bytes) { return uvec2(bytes, bytes >> 8) & 0xFF00FFu; }

void main() {
  const uvec4 block = longBlock();
  const uint mode = uint(findLSB(block.x | 128));
  const uint subsets = BY_MODE(3, 2, 3, 2, 1, 1, 1, 2);
  const uint partitionBits = BY_MODE(4, 6, 6, 6, 0, 0, 0, 6);
  const uint rotationBits = BY_MODE(0, 0, 0, 0, 2, 2, 0, 0);
  const uint selectionBits = BY_MODE(0, 0, 0, 0, 1, 0, 0, 0);
  const uint colorBits = BY_MODE(4, 6, 5, 7, 5, 7, 7, 5);
  const uint alphaBits = BY_MODE(0, 0, 0, 0, 6, 8, 7, 5);
  const uint pBitsOfSubset = BY_MODE(2, 1, 0, 2, 0, 0, 2, 2);
  const uint indexBits = BY_MODE(3, 3, 2, 2, 2, 2, 4, 2);
  const uint secondaryBits = BY_MODE(0, 0, 0, 0, 3, 2, 0, 0);

  const uint header = block.x >> mode + 1;
  const uint pattern = header & (1u << partitionBits) - 1;
  const uint rotation = header & (1u << rotationBits) - 1;
  const bool swapsIndices = (header >> 2 & selectionBits) != 0;

  // All the endpoints of one channel fit in a word.
  const uint colorsAt = mode + 1 + partitionBits + rotationBits + selectionBits;
  const uint channelBits = 2 * subsets * colorBits;
  const uvec3 colors = uvec3(bitsAt(block.xy, colorsAt), bitsAt(block, colorsAt + channelBits),
                             bitsAt(block, colorsAt + 2 * channelBits));
  const uint alphas = bitsAt(block, colorsAt + 3 * channelBits);
  const uint pBitsAt = colorsAt + 3 * channelBits + 2 * subsets * alphaBits;
  const uint hasP = min(pBitsOfSubset, 1);
  const uint pBits = bitsAt(block, pBitsAt);

  // A rotation swaps alpha with another channel. It is done to the endpoints.
  const uint alphaPlace = (rotation - 1 & 3) * 8;
  uint endpoints[6];
  [[unroll]] for (uint i = 0; i < 6; ++i) {
    const uint p = pBits >> (pBitsOfSubset == 1 ? i / 2 : i) & hasP;
    const uvec3 given = colors >> (i * colorBits & 31) & (1u << colorBits) - 1;
    const uint bytes = (given.r | given.g << 8 | given.b << 16) << hasP | (0 - p & 0x10101);
    uint color = widened(bytes << 8 - colorBits - hasP, colorBits + hasP, 0x10101);
    uint alpha = 255;
    if (i < 4) {
      const uint own = (alphas >> i * alphaBits & (1u << alphaBits) - 1) << hasP | p;
      alpha = alphaBits == 0 ? 255 : widened(own << 8 - alphaBits - hasP, alphaBits + hasP, 1);
    }
    color |= alpha << 24;
    if (i < 2) {
      const uint difference = (color >> alphaPlace ^ alpha) & 255;
      color ^= difference << alphaPlace ^ difference << 24;
    }
    endpoints[i] = color;
  }

  // Alpha may have indices of its own. It is then taken out of the endpoints.
  const uint apart = secondaryBits == 0 ? 0 : 255;
  const uvec2 alphaEnds = uvec2(endpoints[0], endpoints[1]) >> alphaPlace & apart;
  endpoints[0] ^= alphaEnds.x << alphaPlace;
  endpoints[1] ^= alphaEnds.y << alphaPlace;
  const uint alphaBase = (alphaEnds.x * 64 + 32) * 0x10001, alphaSlope = alphaEnds.y - alphaEnds.x;
  uvec2 bases[3], slopes[3];
  [[unroll]] for (uint i = 0; i < 3; ++i) {
    bases[i] = spread(endpoints[2 * i]) * 64 + 0x200020;
    slopes[i] = spread(endpoints[2 * i + 1]) - spread(endpoints[2 * i]);
  }

  const Partition parts = partitionOf(subsets, pattern);
  const uvec2 primary = uvec2(pBitsAt + subsets * pBitsOfSubset, indexBits);
  const uvec2 secondary = uvec2(primary.x + 31 & 127, secondaryBits);  // After 2-bit indices.
  const uvec2 ofColor = swapsIndices ? secondary : primary;
  const uvec2 ofAlpha = swapsIndices || secondaryBits == 0 ? primary : secondary;
  const Indices colorIndices = indicesAt(block, ofColor.x, ofColor.y, parts.anchors);
  const Indices alphaIndices = indicesAt(block, ofAlpha.x, ofAlpha.y, uvec2(kNoAnchor));

  const uint start = firstRow(16);
  [[unroll]] for (uint y = 0; y < 4; ++y) {
    uvec4 row;
    [[unroll]] for (uint x = 0; x < 4; ++x) {
      const uint texel = 4 * y + x;
      const bvec2 isSecond = bvec2((parts.second & 1u << texel) != 0);
      const bvec2 isThird = bvec2((parts.third & 1u << texel) != 0);
      const uvec2 base = mix(mix(bases[0], bases[1], isSecond), bases[2], isThird);
      const uvec2 slope = mix(mix(slopes[0], slopes[1], isSecond), slopes[2], isThird);
      const uvec2 sums = base + slope * halfOf(weightsOf(colorIndices, x, y % 2), y / 2);
      const uint twoAlphas = alphaBase + alphaSlope * weightsOf(alphaIndices, x, y % 2);
      const uint alpha = halfOf(twoAlphas, y / 2) >> 6;
      row[x] = (sums.x >> 6 & 0xFF00FFu) | (sums.y << 2 & 0xFF00FF00u) | alpha << alphaPlace;
    }
    // The reserved mode gives zeros. As the last step, this also keeps lavapipe 22.3 from doing all
    // the arithmetic above lane by lane.
    quads[start + y * job.width] = mix(row, uvec4(0), bvec4((block.x & 255) == 0));
  }
}
