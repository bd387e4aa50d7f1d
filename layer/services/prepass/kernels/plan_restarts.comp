#version 450
#extension GL_GOOGLE_include_directive : require

// Plans the jobs with primitive restart, whose primitives are found by scanning the indices.

#include "planning.glsl"
#include "draws.glsl"
#include "scan.glsl"

shared uint sharedStrips;
uint scanned = 0;

// Returns how many primitives end in this share, and lists them from `list` on unless that is 0.
uint walk(uint first, uvec2 share, uint strip, uint list) {
  const uint restart = restartIndex();
  const uint firstRun = job.firstRun;
  const uint nextRun = job.nextRun;
  uint found = 0;
  for (uint i = share.x; i < share.y; ++i) {
    if (readIndex(first, i) == restart) strip = i + 1;
    const uint run = i + 1 - strip;
    if (run < firstRun || (run - firstRun) % nextRun != 0) continue;
    if (list != 0) {
      words[list + 2 * found] = strip;
      words[list + 2 * found + 1] = (run - firstRun) / nextRun;
    }
    ++found;
  }
  return found;
}

uint findPrimitives(uint first, uint count, inout uint strips) {
  scanned = plus(scanned, count);
  barrier();
  if (gl_LocalInvocationIndex == 0) {
    requireAtMost(scanned, kMaxScanned);
    sharedStrips = allocate(2 * primitivesIn(count, job.firstRun, min(job.nextRun, job.firstRun)));
  }
  barrier();
  strips = sharedStrips;
  const uvec2 share = shareOf(strips == 0 ? 0 : count);
  const uint restart = restartIndex();
  uint strip = 0;
  for (uint i = share.x; i < share.y; ++i) {
    if (readIndex(first, i) == restart) strip = i + 1;
  }
  uint total;
  strip = scanGroup(strip, true, total);
  const uint before = scanGroup(walk(first, share, strip, 0), false, total);
  walk(first, share, strip, strips + 2 * before);
  return total;
}

#include "plan_draws.glsl"

void main() {
  start();
  if ((job.flags & kRestarts) != 0) planDraws();
}
