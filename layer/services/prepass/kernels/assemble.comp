#version 450
#extension GL_GOOGLE_include_directive : require

// Fetches vertices' attributes into their records, and lists primitives' corners. An invocation's
// elements lie a group apart, so that neighbours touch neighbouring memory.

#include "wide.glsl"

#undef job
Job job;

#include "draws.glsl"

layout(buffer_reference, buffer_reference_align = 8) readonly buffer Attributes { Attribute at[]; };

// Lavapipe and SwiftShader multiply by the reciprocal, and invariance needs the same last bit.
float normalized(float value, float most) {
  precise const float step = 1 / most;
  precise const float result = value * step;
  return result;
}

uint decode(uint bits, uint width, uint kind) {
  const int signedBits = int(bits << (32 - width)) >> (32 - width);
  const float most = float(kNone >> (32 - width));
  switch (kind) {
    case kSigned: return uint(signedBits);
    case kUnorm: return floatBitsToUint(normalized(float(bits), most));
    case kSnorm: return floatBitsToUint(max(normalized(float(signedBits), floor(most / 2)), -1));
    case kUscaled: return floatBitsToUint(float(bits));
    case kSscaled: return floatBitsToUint(float(signedBits));
    case kFloat:
      // Those of 10 and 11 bits are half floats without a sign and the last digits.
      if (width == 32) return bits;
      return floatBitsToUint(unpackHalf2x16(width == 16 ? bits : bits << (15 - width)).x);
    default: return bits;
  }
}

uvec4 defaultOf(Attribute given) {
  return uvec4(0, 0, 0, given.kind <= kSigned ? 1 : floatBitsToUint(1.0));
}

uvec4 decodeAt(Attribute given, Address address, bool isInside) {
  uvec4 value = defaultOf(given);
  for (uint i = 0; i < given.size; ++i) {
    const uint width = given.fields[i] >> 16;
    if (width == 0) break;
    const uint bits = isInside ? readBits(address, given.fields[i] & 0xFFFF, width) : 0;
    value[i] = decode(bits, width, given.kind < kSrgb ? given.kind : kUnorm);
    if (given.kind == kSrgb && i < 3) {
      const float encoded = uintBitsToFloat(value[i]);
      value[i] =
          floatBitsToUint(encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
    } else if (given.kind == kSharedExponent && isInside) {
      value[i] = floatBitsToUint(ldexp(float(bits), int(readBits(address, 27, 5)) - 24));
    }
  }
  return value;
}

// Most attributes are aligned words that need no decoding.
bool isPlain(Attribute given) {
  return given.fields[0] == 32 << 16 && ((given.address.x | given.stride) & 3) == 0;
}

uvec4 copyAt(Attribute given, Address address, bool isInside) {
  uvec4 value = defaultOf(given);
  for (uint i = 0; i < 4; ++i) {
    if (given.fields[i] != 0) value[i] = isInside && i < given.size ? Words(address).at[i] : 0;
  }
  return value;
}

uint firstElement;
Stream stream;
uint drawTable;
uint drawCount;
uvec3 sources[kBatch];  // Of each vertex: its index, its first instance, and its own from there.

uint elementAt(uint turn) { return firstElement + turn * kGroupSize; }
uint recordAt(uint turn) { return stream.firstSlot + elementAt(turn) * job.program.slots[kAssembled]; }

uint turnsBelow(uint end) {
  return min((end - min(end, firstElement) + kGroupSize - 1) / kGroupSize, kBatch);
}

struct Draw {
  uint number;
  uvec4 sizes;
  uvec4 bases;
  uint turns;  // Those from here on belong to later draws.
};

// `column` says whether vertices or primitives are meant.
Draw drawAt(uint turn, uint column, uint total) {
  const uint number = search(drawTable + column, kDrawWords, drawCount, elementAt(turn));
  const uint row = drawTable + number * kDrawWords;
  const uint end = number + 1 < drawCount ? words[row + kDrawWords + column] : total;
  return Draw(number, records[row / 4], records[row / 4 + 1], max(turnsBelow(end), turn + 1));
}

void writeHeaders(uint turns) {
  for (uint turn = 0; turn < turns;) {
    const Draw draw = drawAt(turn, kDrawFirstVertex, stream.vertexCount);
    do {
      const uint instance = (elementAt(turn) - draw.sizes.x) / draw.sizes.z;
      const uint position = elementAt(turn) - draw.sizes.x - instance * draw.sizes.z;
      const uint index = job.indexBytes == 0 ? position : readIndex(draw.bases.x, position);
      const bool restarts = (launch.flags & kRestarts) != 0 && index == restartIndex();
      sources[turn] = uvec3(index + draw.bases.y, draw.bases.z, instance);
      records[recordAt(turn)] = uvec4(index + draw.bases.y, draw.bases.z + instance,
                                      restarts ? kNone : job.firstDraw + draw.number, draw.bases.y);
      if (job.program.headerSlots > 1) words[4 * recordAt(turn) + 4] = draw.bases.z;
    } while (++turn < draw.turns);
  }
}

uint placeOf(Attribute given, uint turn) {
  const uvec3 source = sources[turn];
  const uint instance = source.y + (given.divisor == 0 ? 0 : source.z / max(given.divisor, 1));
  return times(given.divisor == kNone ? source.x : instance, given.stride);
}

// Two loops, since a software rasterizer runs both sides of a branch inside one.
void fetchAttribute(uint index, uint turns) {
  const Attribute given = Attributes(job.attributes).at[rowOf(index, job.attributeCount)];
  const uint slot = job.program.headerSlots + index;
  uint turn = 0;
  for (; turn < turns && isPlain(given); ++turn) {
    const uint place = placeOf(given, turn);
    records[recordAt(turn) + slot] = copyAt(given, advance(given.address, place), place < given.places);
  }
  for (; turn < turns; ++turn) {
    const uint place = placeOf(given, turn);
    records[recordAt(turn) + slot] =
        decodeAt(given, advance(given.address, place), place < given.places);
  }
}

// The order keeps both the winding and the provoking vertex.
uint cornerOf(uint primitive, uint corner, bool endsStrip) {
  const bool provokesLast = (launch.flags & kProvokesLast) != 0;
  const bool isOdd = primitive % 2 == 1;
  switch (job.shape) {
    case kTriangleStrip:
      return primitive + (isOdd ? ((provokesLast ? 4 : 3) - corner) % 3 : corner);
    case kTriangleFan:
      corner = provokesLast ? corner : (corner + 1) % 3;
      return corner == 0 ? 0 : primitive + corner;
    case kAdjacencyStrip: {
      const int before = primitive == 0 ? 1 : -2;
      const int after = endsStrip ? 5 : 6;
      const int even[] = {0, before, 2, after, 4, 3};
      const int odd[] = {0, 3, 4, after, 2, before};
      return 2 * primitive + (isOdd ? odd[(corner + (provokesLast ? 4 : 0)) % 6] : even[corner]);
    }
    default: return primitive * job.nextRun + corner;
  }
}

void listCorners(uint number, Draw draw) {
  const uint instance = (number - draw.sizes.y) / draw.sizes.w;
  const uint id = number - draw.sizes.y - instance * draw.sizes.w;
  uint strip = 0;
  uint primitive = id;
  bool endsStrip = id + 1 == draw.sizes.w;
  if ((launch.flags & kRestarts) != 0) {
    const uint entry = draw.bases.w + 2 * id;
    strip = words[entry];
    primitive = words[entry + 1];
    endsStrip = endsStrip || words[entry + 2] != strip;
  }
  const uint first = draw.sizes.x + instance * draw.sizes.z + strip;
  const uint corners = job.program.corners[kAssembled];
  // Without a geometry shader the adjacent vertices are left out.
  const bool dropsAdjacent = (job.program.flags & kTessellates) == 0 && corners < job.firstRun;
  for (uint i = 0; i < corners; ++i) {
    const uint corner = !dropsAdjacent ? i : corners == 2 ? i + 1 : 2 * i;
    words[stream.indices + number * corners + i] =
        first + cornerOf(primitive, min(corner, job.firstRun - 1), endsStrip);
  }
  words[stream.ids + number] = id;
}

void main() {
  const uint number = start();
  firstElement = number / kGroupSize * kGroupSize * kBatch + number % kGroupSize;
  job = JobAt(jobAddress).it;
  stream = work.streams[kAssembled];
  drawTable = work.draws;
  drawCount = work.drawCount;

  const uint vertexTurns = turnsBelow(stream.vertexCount);
  writeHeaders(vertexTurns);
  for (uint i = 0; i < job.attributeCount; ++i) fetchAttribute(i, vertexTurns);
  for (uint turn = 0; turn < turnsBelow(stream.primitiveCount);) {
    const Draw draw = drawAt(turn, kDrawFirstPrimitive, stream.primitiveCount);
    do {
      listCorners(elementAt(turn), draw);
    } while (++turn < draw.turns);
  }
}
