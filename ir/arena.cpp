#include "ir/arena.h"

#include <sys/mman.h>

#include <algorithm>

namespace underpass::ir {
namespace {

// Small enough that malloc reuses its own memory instead of asking the kernel for fresh pages.
constexpr size_t kChunkBytes = size_t{32} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;

}  // namespace

void Arena::Free::operator()(std::byte* chunk) const {
  if (mappedBytes != 0) {
    munmap(chunk, mappedBytes);
  } else {
    delete[] chunk;
  }
}

// Malloc gives this much back to the kernel when it is freed, and then faulting it in again, page
// by page, takes longer than reading the module.
void Arena::expect(size_t bytes) {
  bytes -= bytes % kHugePageBytes;
  if (bytes == 0) return;
  size_t mapped = bytes + kHugePageBytes;  // Room to align it.
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return;
  Chunk chunk(static_cast<std::byte*>(start), Free{mapped});
  chunks_.push_back(std::move(chunk));
  next_ = static_cast<std::byte*>(std::align(kHugePageBytes, bytes, start, mapped));
  left_ = bytes;
  madvise(next_, bytes, MADV_HUGEPAGE);
}

void Arena::grow(size_t bytes) {
  const size_t size = std::max(bytes, kChunkBytes);
  Chunk chunk(new std::byte[size], Free{0});
  next_ = chunks_.emplace_back(std::move(chunk)).get();
  left_ = size;
}

}  // namespace underpass::ir
