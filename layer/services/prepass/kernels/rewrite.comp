#version 450
#extension GL_GOOGLE_include_directive : require

// Turns one indirect command into the draw of a fused shader.

#define JOB RewriteJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

const uint kMostVertices = 0x7FFFFFFF;

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const RewriteJob own = job;
  const Assembly given = own.assembly;
  const uint drawCount = words(own.drawCount)[0];
  if (number >= own.count) return;

  Words command = Words(advance(own.commands, number * own.stride));
  const bool countsBytes = (given.flags & kCountsBytes) != 0;
  const uint indexed = uint(given.indexMask != 0);
  const uint step = uint(!countsBytes);
  uint count = command.at[0];
  uint instances = command.at[step];
  uint firstIndex = command.at[2 * step] * indexed;
  uvec2 bases = uvec2(command.at[(2 + indexed) * step], command.at[(3 + indexed) * step]);
  if (countsBytes) {
    count = (count - min(count, own.counterOffset)) / own.stride;
    instances = own.instanceCount;
    bases = uvec2(0, given.baseInstance);
  }
  const uint drawIndex = given.drawIndex + number;
  if ((given.flags & kCountsDraws) != 0 && drawIndex >= drawCount) count = 0;
  const uint primitives = count < own.firstRun ? 0 : (count - own.firstRun) / given.step + 1;

  // An instance with too many vertices for one is drawn as several.
  const uint most = kMostVertices / own.vertices;
  const uint chunkBits = primitives <= most ? 0 : findMSB(primitives / most) + 1;
  const uint inChunk = primitives == 0 ? 0 : ((primitives - 1) >> chunkBits) + 1;
  instances = primitives == 0 ? 0 : min(instances, kNone >> chunkBits) << chunkBits;

  Slots target = Slots(advance(own.target, number * 80));
  firstIndex = given.firstIndex + min(firstIndex, kNone - given.firstIndex);
  target.at[0] = uvec4(given.indices, firstIndex, given.indexCount);
  target.at[1] = uvec4(given.indexMask, bases, drawIndex);
  target.at[2] = uvec4(given.step, given.evenCorners, given.oddCorners, primitives);
  target.at[3] = uvec4(given.constants, given.flags, chunkBits);
  target.at[4] = uvec4(inChunk * own.vertices, instances, 0, 0);
}
