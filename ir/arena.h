#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace underpass::ir {

// Memory that is given out piece by piece and freed all at once.
class Arena {
 public:
  // Uninitialized room for `count` objects.
  template <class T>
  T* take(size_t count = 1) {
    static_assert(alignof(T) == alignof(void*) && std::is_trivially_destructible_v<T>);
    const size_t bytes = count * sizeof(T);
    if (bytes > left_) grow(bytes);
    std::byte* start = next_;
    next_ += bytes;
    left_ -= bytes;
    return reinterpret_cast<T*>(start);
  }

  // Before the first `take`. Megabytes then come in huge pages, where the kernel has them.
  void expect(size_t bytes);

 private:
  struct Free {
    size_t mappedBytes;  // 0 for a chunk of the heap.

    void operator()(std::byte* chunk) const;
  };
  using Chunk = std::unique_ptr<std::byte, Free>;

  void grow(size_t bytes);

  std::vector<Chunk> chunks_;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace underpass::ir
