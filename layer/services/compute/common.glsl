// For a kernel that has defined JOB as the type of its jobs.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

#include "passes/prepass/contract.h"

layout(push_constant) uniform Constants { Launch launch; };

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Slots { uvec4 at[]; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer Jobs { JOB at[]; };

#define job Jobs(launch.jobs).at[gl_WorkGroupID.y]
#define words(address) Words(address).at
#define slotsAt(address) Slots(address).at

Address advance(Address address, uint bytes) {
  uint carry;
  address.x = uaddCarry(address.x, bytes, carry);
  return Address(address.x, address.y + carry);
}

bool exists(Address address) { return (address.x | address.y) != 0; }

// Lavapipe goes round a loop once more with every lane off, and still makes the loads that all
// lanes share. So a loop's index into a table stops at the table's last row.
uint rowOf(uint index, uint rows) { return min(index, max(rows, 1) - 1); }

// It also runs short branches that no lane takes. So what may be null is loaded through this,
// ahead of the branch, where the compiler cannot fold the choice away.
Address orReadable(Address address) { return mix(launch.jobs, address, bvec2(exists(address))); }

uint primitivesIn(Address total) { return words(total)[5]; }

// Of the record that starts at this word. Vulkan leaves one that is not set open. As in Direct3D, it
// draws nothing, and an index that no viewport can have counts as the first.
uint viewportOf(Address records, uint record, uint place) {
  const uint given = words(records)[record + (place == kNone ? 0 : place)];
  return place != kNone && given < kMostViewports ? given : 0;
}
