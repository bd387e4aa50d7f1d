// The block of one channel, which is all of BC4, half of BC5 and the alpha of BC3.

struct Channel {
  uvec2 values;  // A byte for each code.
  uvec2 codes;   // Each half starts with eight of them.
};

Channel channelOf(uvec2 block, bool isSigned) {
  const ivec2 given = isSigned ? ivec2(block.xx << uvec2(24, 16)) >> 24
                               : ivec2(block.xx >> uvec2(0, 8) & 255);
  const bool hasSevenSteps = given.x > given.y;
  const vec2 ends = vec2(max(given, -127));
  const float step = (ends.y - ends.x) * (hasSevenSteps ? 1.0 / 7 : 1.0 / 5);
  uvec2 values = uvec2(0);
  [[unroll]] for (uint code = 0; code < 8; ++code) {
    float value = code < 2 ? ends[code] : ends.x + (code - 1) * step;
    if (code == 6) value = hasSevenSteps ? value : isSigned ? -127 : 0;
    if (code == 7) value = hasSevenSteps ? value : isSigned ? 127 : 255;
    values[code / 4] |= (uint(int(floor(value + 0.5))) & 255) << code % 4 * 8;
  }
  return Channel(values, uvec2(bitsAt(block, 16), block.y >> 8));
}

uint valueOf(Channel channel, uint texel) {
  const uint code = (texel < 8 ? channel.codes.x : channel.codes.y) >> texel % 8 * 3;
  return ((code & 4) == 0 ? channel.values.x : channel.values.y) >> (code & 3) * 8 & 255;
}
