#version 450
#extension GL_GOOGLE_include_directive : require

// BC1, BC2 and BC3, to four bytes a texel.

#include "decoder.glsl"
#include "channel.glsl"

// From 0 to 255.
vec3 colorOf(uint bits) {
  const ivec3 highest = ivec3(31, 63, 31);
  return vec3(ivec3(bits >> 11, bits >> 5, bits) & highest) * (255 / vec3(highest));
}

uint bytesOf(vec3 color) {
  const ivec3 bytes = ivec3(color + 0.5);
  return uint(bytes.r | bytes.g << 8 | bytes.b << 16);
}

void main() {
  const bool isLong = kVariant >= kExplicitAlpha;
  uvec4 block;
  if (isLong) {
    block = longBlock();
  } else {
    block = shortBlock().xyxy;
  }
  const uvec2 ends = uvec2(block.z & 0xFFFF, block.z >> 16);
  const bool hasThirds = isLong || ends.x > ends.y;
  const vec3 first = colorOf(ends.x), step = (colorOf(ends.y) - first) / 6;
  const uint opaque = isLong ? 0 : 0xFF000000u;
  const uint third = bytesOf(first + step * (hasThirds ? 2 : 3));
  const uint black = kVariant == kOneBitAlpha ? 0 : opaque;
  const uvec4 colors = uvec4(uvec3(bytesOf(first), bytesOf(colorOf(ends.y)), third) | opaque,
                             hasThirds ? bytesOf(first + step * 4) | opaque : black);
  const Channel alphas = channelOf(block.xy, false);

  const uint start = firstRow(16);
  [[unroll]] for (uint y = 0; y < 4; ++y) {
    uvec4 row;
    [[unroll]] for (uint x = 0; x < 4; ++x) {
      const uint texel = 4 * y + x;
      const uvec2 two = (block.w & 2u << 2 * texel) == 0 ? colors.xy : colors.zw;
      uint color = (block.w & 1u << 2 * texel) == 0 ? two.x : two.y;
      if (kVariant == kExplicitAlpha) {
        color |= ((y < 2 ? block.x : block.y) >> texel % 8 * 4 & 15) * 17 << 24;
      }
      if (kVariant == kInterpolatedAlpha) color |= valueOf(alphas, texel) << 24;
      row[x] = color;
    }
    quads[start + y * job.width] = row;
  }
}
