// For kernels that run over the elements of one job.

#include "layer/services/compute/common.glsl"

layout(local_size_x = kGroupSize) in;

// Returns this invocation's number.
uint start() {
  jobAddress = launch.data;
  stateAddress = advance(launch.heap, 4 * launch.state);
  return gl_GlobalInvocationID.x + gl_GlobalInvocationID.y * kGroupsPerRow * kGroupSize;
}
