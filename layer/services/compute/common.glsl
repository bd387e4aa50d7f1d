#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

#include "passes/prepass/contract.h"

layout(push_constant) uniform Constants { Launch launch; };

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Slots { uvec4 at[]; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer JobAt { Job it; };
layout(buffer_reference, buffer_reference_align = 16) buffer StateAt { State it; };

Address advance(Address address, uint bytes) {
  uint carry;
  address.x = uaddCarry(address.x, bytes, carry);
  return Address(address.x, address.y + carry);
}

bool exists(Address address) { return (address.x | address.y) != 0; }

Address jobAddress;
Address stateAddress;

#define words Words(launch.heap).at
#define records Slots(launch.heap).at
#define job JobAt(jobAddress).it
#define work StateAt(stateAddress).it

bool programHas(uint flag) { return (job.program.flags & flag) != 0; }

// Lavapipe goes round a loop once more with every lane off, and still makes the loads that all
// lanes share. So a loop's index into a table stops at the table's last row.
uint rowOf(uint index, uint rows) { return min(index, max(rows, 1) - 1); }

// It also runs short branches that no lane takes. So what may be null is loaded through this,
// ahead of the branch, where the compiler cannot fold the choice away.
Address orHeap(Address address) { return mix(launch.heap, address, bvec2(exists(address))); }

// Sizes stop at kNone, which never fits.
uint plus(uint a, uint b) { return a + min(b, kNone - a); }

uint times(uint a, uint b) {
  uint high, low;
  umulExtended(a, b, high, low);
  return high == 0 ? low : kNone;
}

Grid gridOf(uint count, uint perGroup) {
  const uint groups = (count + perGroup - 1) / perGroup;
  return Grid(min(groups, kGroupsPerRow), (groups + kGroupsPerRow - 1) / kGroupsPerRow, 1, count);
}

// The last of `count` rising words, `stride` apart, that is not above `value`.
uint search(uint first, uint stride, uint count, uint value) {
  uint found = 0;
  for (uint left = count; left > 1;) {
    const uint halfway = left / 2;
    if (words[first + (found + halfway) * stride] <= value) found += halfway;
    left -= halfway;
  }
  return found;
}

// Member by member: glslang 12 marks the store of a whole structure by address as `Aligned 0`,
// which is not valid.
void storeGrid(uint which, Grid grid) {
  work.grids[which].x = grid.x;
  work.grids[which].y = grid.y;
  work.grids[which].z = grid.z;
  work.grids[which].count = grid.count;
}
