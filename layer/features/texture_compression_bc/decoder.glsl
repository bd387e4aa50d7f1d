// The frame of every decoder. One invocation decodes one block, as the Khronos Data Format
// Specification describes it.

#extension GL_EXT_control_flow_attributes : require

#include "contract.h"

layout(local_size_x = kBlocksInGroup) in;
layout(constant_id = 0) const uint kVariant = 0;
layout(push_constant) uniform Constants { DecodeJob job; };

layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Pairs { uvec2 pairs[]; };
layout(binding = 0) buffer Quads { uvec4 quads[]; };

// Spare invocations repeat the last block, which is cheaper than a branch.
uint blockIndex() { return min(gl_GlobalInvocationID.x, job.count - 1); }
uvec2 shortBlock() { return pairs[job.blocks / 8 + blockIndex()]; }
uvec4 longBlock() { return quads[job.blocks / 16 + blockIndex()]; }

// Where the four texels of the block's first row go, in units of their size. Each further row is
// job.width later.
uint firstRow(uint rowBytes) {
  const uint block = blockIndex();
  return job.texels / rowBytes + block + block / job.width * job.width * 3;
}

// The 32 bits from this one on, which is below 32.
uint bitsAt(uvec2 bits, uint first) { return bits.x >> first | bits.y << 1 << 31 - first; }
