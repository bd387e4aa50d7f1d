#version 450
#extension GL_GOOGLE_include_directive : require

// BC6H, to four half floats a texel.

#include "decoder.glsl"
#include "bptc.glsl"

const bool kSigned = (kVariant & kIsSigned) != 0;
const uint kOne = 0x3C00;

// Most fields are at the same place in every mode. A mode says where the other bits are, and has 0
// for those that it lacks.
struct Mode {
  uint endpointBits;  // 0 if it is reserved.
  uvec3 deltaBits;    // They equal endpointBits unless the endpoints are transformed.
  uvec4 green;        // Bits 4 and 5 of endpoint 2, and then of endpoint 3.
  uvec4 blue;         // The same.
  uvec4 lowBlue;      // Bits 0 to 3 of endpoint 3.
};

#define MODE(number, bits, deltas, green, blue, lowBlue) \
  case number: return Mode(bits, uvec3 deltas, uvec4 green, uvec4 blue, uvec4 lowBlue)

Mode modeOf(uint number) {
  switch (number) {
    MODE(0, 10, (5, 5, 5), (2, 0, 40, 0), (3, 0, 4, 0), (50, 60, 70, 76));
    MODE(1, 7, (6, 6, 6), (24, 2, 3, 4), (14, 22, 34, 33), (12, 13, 23, 32));
    MODE(2, 11, (5, 4, 4), (0), (0), (50, 60, 70, 76));
    MODE(6, 11, (4, 5, 4), (75, 0, 40, 0), (0), (69, 60, 70, 76));
    MODE(10, 11, (4, 4, 5), (0), (40, 0, 75, 0), (50, 69, 70, 76));
    MODE(14, 9, (5, 5, 5), (24, 0, 40, 0), (14, 0, 34, 0), (50, 60, 70, 76));
    MODE(18, 8, (6, 5, 5), (24, 0, 13, 0), (14, 0, 34, 0), (50, 60, 23, 33));
    MODE(22, 8, (5, 6, 5), (24, 23, 40, 33), (14, 0, 34, 0), (13, 60, 70, 76));
    MODE(26, 8, (5, 5, 6), (24, 0, 40, 0), (14, 23, 34, 33), (50, 13, 70, 76));
    MODE(30, 6, (6, 6, 6), (24, 21, 11, 31), (14, 22, 34, 33), (12, 13, 23, 32));
    MODE(3, 10, (10, 10, 10), (0), (0), (0));
    MODE(7, 11, (9, 9, 9), (0), (0), (0));
    MODE(11, 12, (8, 8, 8), (0), (0), (0));
    MODE(15, 16, (4, 4, 4), (0), (0), (0));
  }
  return Mode(0, uvec3(1), uvec4(0), uvec4(0), uvec4(0));
}

// The four bits at these places.
uint gathered(uvec4 block, uvec4 places) {
  uint bits = 0;
  [[unroll]] for (uint i = 0; i < 4; ++i) bits |= (bitsAt(block, places[i]) & 1) << i;
  return bits;
}

uvec3 fieldsAt(uvec4 block, uvec3 places) {
  return uvec3(bitsAt(block, places.r), bitsAt(block, places.g), bitsAt(block, places.b));
}

ivec3 lowBits(uvec3 given, uvec3 count, bool isSigned) {
  const uvec3 high = given << 32 - count;
  return isSigned ? ivec3(high) >> 32 - count : ivec3(high >> 32 - count);
}

ivec3 unquantized(ivec3 value, uint bits) {
  const ivec3 size = abs(value);
  const int highest = (1 << (kSigned ? bits - 1 : bits)) - 1;
  const ivec3 scaled = mix((size << 15) + 0x4000 >> bits - 1, ivec3(kSigned ? 0x7FFF : 0xFFFF),
                           greaterThanEqual(size, ivec3(highest)));
  return bits == 16 ? value : scaled * sign(value);
}

uvec2 halvesOf(ivec3 value) {
  const uvec3 bits = uvec3(abs(value) * 31 >> (kSigned ? 5 : 6)) | uvec3(value) >> 31 << 15;
  return uvec2(bits.r | bits.g << 16, bits.b | kOne << 16);
}

void main() {
  const uvec4 block = longBlock();
  const uint number = block.x & ((block.x & 2) == 0 ? 1 : 31);
  const Mode mode = modeOf(number);
  const uint bits = max(mode.endpointBits, 1);
  const bool hasTwoSubsets = (number & 3) != 3;

  // The first endpoint's bits above ten follow the second endpoint, in reverse.
  const uvec3 second = fieldsAt(block, uvec3(35, 45, 55));
  const uint highBits = max(bits, 11) - 10;
  const uvec3 first = (fieldsAt(block, uvec3(5, 15, 25)) & 1023) |
                      bitfieldReverse(second >> mode.deltaBits) >> 32 - highBits << 10;
  const uint green = gathered(block, mode.green), blue = gathered(block, mode.blue);
  const uvec3 third = fieldsAt(block, uvec3(65, 41, 61)) & uvec3(63, 15, 15) |
                      (uvec3(0, green, blue) & 3) << 4;
  const uvec3 fourth =
      uvec3(bitsAt(block, 71), bitsAt(block, 51) & 15, gathered(block, mode.lowBlue)) |
      uvec3(0, green, blue) >> 2 << 4;

  const uvec3 given[4] = {first, second, third, fourth};
  ivec3 endpoints[4];
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const bool isDelta = i > 0 && mode.deltaBits.r != bits;
    const uvec3 whole = isDelta ? first + uvec3(lowBits(given[i], mode.deltaBits, true)) : given[i];
    const ivec3 endpoint = unquantized(lowBits(whole, uvec3(bits), kSigned), bits);
    endpoints[i] = mode.endpointBits == 0 ? ivec3(0) : endpoint;
  }

  const Partition parts = partitionOf(hasTwoSubsets ? 2 : 1, bitsAt(block, 77) & 31);
  const Indices indices =
      indicesAt(block, hasTwoSubsets ? 82 : 65, hasTwoSubsets ? 3 : 4, parts.anchors);
  const uint start = firstRow(32);
  [[unroll]] for (uint y = 0; y < 4; ++y) {
    uvec2 row[4];
    [[unroll]] for (uint x = 0; x < 4; ++x) {
      const bvec3 isSecond = bvec3((parts.second & 1u << 4 * y + x) != 0);
      const int weight = int(halfOf(weightsOf(indices, x, y % 2), y / 2));
      row[x] = halvesOf((64 - weight) * mix(endpoints[0], endpoints[2], isSecond) +
                        weight * mix(endpoints[1], endpoints[3], isSecond) + 32 >> 6);
    }
    const uint place = 2 * (start + y * job.width);
    quads[place] = uvec4(row[0], row[1]);
    quads[place + 1] = uvec4(row[2], row[3]);
  }
}
