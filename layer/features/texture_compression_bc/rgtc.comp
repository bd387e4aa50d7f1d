#version 450
#extension GL_GOOGLE_include_directive : require

// BC4 and BC5, to a byte for each channel.

#include "decoder.glsl"
#include "channel.glsl"

void main() {
  const bool isSigned = (kVariant & kIsSigned) != 0;
  if ((kVariant & kHasGreen) == 0) {
    const Channel red = channelOf(shortBlock(), isSigned);
    const uint start = firstRow(4);
    [[unroll]] for (uint y = 0; y < 4; ++y) {
      uint row = 0;
      [[unroll]] for (uint x = 0; x < 4; ++x) row |= valueOf(red, 4 * y + x) << 8 * x;
      words[start + y * job.width] = row;
    }
    return;
  }
  const uvec4 block = longBlock();
  const Channel red = channelOf(block.xy, isSigned), green = channelOf(block.zw, isSigned);
  const uint start = firstRow(8);
  [[unroll]] for (uint y = 0; y < 4; ++y) {
    uvec2 row = uvec2(0);
    [[unroll]] for (uint x = 0; x < 4; ++x) {
      row[x / 2] |= (valueOf(red, 4 * y + x) | valueOf(green, 4 * y + x) << 8) << x % 2 * 16;
    }
    pairs[start + y * job.width] = row;
  }
}
