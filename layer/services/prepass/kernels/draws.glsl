// A job's draws, as a table in the heap, and its index buffer.

// A row has two slots. The first: the draw's first vertex and primitive in the job, and how many of
// each an instance has. The second: its first index, base vertex and base instance, and with
// restart a list that has each primitive's strip and its number in that.
const uint kDrawFirstVertex = 0;
const uint kDrawFirstPrimitive = 1;
const uint kDrawWords = 8;

// Up to 32 bits, from any place.
uint readBits(Address address, uint first, uint count) {
  first += 8 * (address.x & 3);
  Words source = Words(advance(Address(address.x & ~3U, address.y), first / 32 * 4));
  first %= 32;
  uint bits = source.at[0] >> first;
  if (first + count > 32) bits |= source.at[1] << (32 - first);
  return bits & (kNone >> (32 - count));
}

// Past the buffer's end it is 0.
uint readIndex(uint first, uint position) {
  const uint place = plus(first, position);
  if (place >= job.indexCount) return 0;
  const uint bytes = job.indexBytes;
  return readBits(advance(job.indices, place * bytes), 0, 8 * bytes);
}

uint restartIndex() { return kNone >> (32 - 8 * job.indexBytes); }

uint primitivesIn(uint vertices, uint firstRun, uint nextRun) {
  return vertices < firstRun ? 0 : (vertices - firstRun) / nextRun + 1;
}
