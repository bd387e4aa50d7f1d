// For kernels that give each job a group, of which one invocation takes memory and sizes the next
// dispatches. After a failure it stores no more counts, so the rest of the job does nothing. An empty
// dispatch is not enough for that: on a Raspberry Pi it still runs one group.

#include "layer/services/compute/common.glsl"

layout(buffer_reference, buffer_reference_align = 4) buffer ReportAt { Report it; };

bool failed = false;

void start() {
  jobAddress = advance(launch.data, gl_WorkGroupID.x * kJobBytes);
  stateAddress = advance(launch.heap, 4 * job.state);
}

void requireAtMost(uint count, uint limit) {
  if (count <= limit || failed) return;
  failed = true;
  ReportAt(job.report).it.isTooLarge = 1;
}

// What only control shaders read lies at the top of the heap. Once they have run, it is free for
// the bottom to grow into.
bool topIsLive = false;

// In words, aligned to a slot.
uint allocateAt(uint end, uint size) {
  if (failed) return 0;
  size = plus(size, 3) & ~3U;
  const uint room = job.heapWords - job.reservedWords;
  const uint counter = topIsLive ? kTakenInAll : kTakenAtBottom;
  uint taken = atomicAdd(words[counter], 0);
  while (size <= room - taken) {
    const uint seen = atomicCompSwap(words[counter], taken, taken + size);
    if (seen == taken) {
      if (topIsLive) taken = atomicAdd(words[end], size);
      return end == kTakenAtTop ? job.heapWords - taken - size : job.reservedWords + taken;
    }
    taken = seen;
  }
  failed = true;
  const uint pages = size / 1024 + 1;
  atomicMax(ReportAt(job.report).it.missingPages, atomicAdd(words[kMissingPages], pages) + pages);
  return 0;
}

uint allocate(uint size) { return allocateAt(kTakenAtBottom, size); }

void sizeGrid(uint grid, uint count, uint perGroup) {
  if (!failed) storeGrid(grid, gridOf(count, perGroup));
}

// Member by member, for the reason that storeGrid gives.
#define STORE_STREAM(to, from)       \
  to.firstSlot = from.firstSlot;     \
  to.vertexCount = from.vertexCount; \
  to.indices = from.indices;         \
  to.ids = from.ids;                 \
  to.primitiveCount = from.primitiveCount

Stream makeStream(uint which, uint vertices, uint primitives, bool hasIds) {
  requireAtMost(vertices, kMaxVertices);
  Stream stream = Stream(0, vertices, 0, 0, primitives);
  const uint end = which == kAssembled && programHas(kTessellates) ? kTakenAtTop : kTakenAtBottom;
  stream.firstSlot = allocateAt(end, times(vertices, 4 * job.program.slots[which])) / 4;
  stream.indices = allocateAt(end, times(primitives, job.program.corners[which]));
  if (hasIds) stream.ids = allocate(primitives);
  if (!failed) {
    STORE_STREAM(work.streams[which], stream);
  }
  return stream;
}

void rasterize(Stream stream) {
  if (failed || stream.primitiveCount == 0) return;
  const Address first = advance(launch.heap, 16 * stream.firstSlot);
  work.raster[0] = first.x;
  work.raster[1] = first.y;
  work.raster[2] = stream.vertexCount - 1;
  work.draw[0] = stream.primitiveCount * job.program.corners[kClipped];
  work.draw[1] = 1;
  work.draw[2] = stream.indices;
}

void prepareDrawing(Stream stream) {
  if (job.rasterStream >= job.program.vertexStreams) return;
  if (!programHas(kClips)) {
    rasterize(stream);
    return;
  }
  requireAtMost(stream.primitiveCount, kMaxScanned);
  work.clipCounts = allocate(stream.primitiveCount + 1);
  if (failed) return;
  STORE_STREAM(work.drawn, stream);
  sizeGrid(kClipGrid, stream.primitiveCount, kGroupSize);
}

// Goes on from the last stream before any geometry shader.
void prepareGeometry(Stream stream) {
  if (programHas(kEmits)) {
    const uint count = times(stream.primitiveCount, job.program.invocations);
    const uint room = times(times(count, job.program.maxPrimitives), job.program.vertexStreams);
    stream = makeStream(kEmitted, times(count, job.program.maxVertices), room, false);
    if (!programHas(kHasProvenCount)) {
      requireAtMost(times(count, job.program.vertexStreams), kMaxScanned);
      work.looseIndices = allocate(times(room, job.program.corners[kEmitted]));
      work.emitCounts = allocate((count + 1) * job.program.vertexStreams);
    }
    requireAtMost(count, kMaxVertices);
    sizeGrid(kGeometryGrid, count, kGroupSize);
    if (!programHas(kHasProvenCount)) return;
  }
  if (failed) return;
  work.generated[0] = stream.primitiveCount;
  prepareDrawing(stream);
}
