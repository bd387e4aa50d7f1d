#version 450
#extension GL_GOOGLE_include_directive : require

// Makes one plain indirect command: a copy that is empty if it is past a count in a buffer, or the
// draw of a byte count.

#define JOB GateJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

void main() {
  const uint number = gl_GlobalInvocationID.x;
  const GateJob own = job;
  const uint given = words(own.drawCount)[0];
  if (number >= own.count) return;
  Words target = Words(advance(own.target, number * kGatedStride));
  if (own.words == 0) {
    target.at[0] = (given - min(given, own.counterOffset)) / own.stride;
    target.at[1] = own.instanceCount;
    target.at[2] = 0;
    target.at[3] = own.firstInstance;
    return;
  }
  Words command = Words(advance(own.commands, number * own.stride));
  const uint isDrawn = uint(own.firstDraw + number < given);
  for (uint i = 0; i < 5; ++i) target.at[i] = isDrawn * command.at[rowOf(i, own.words)];
}
