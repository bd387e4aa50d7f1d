#pragma once

#include <algorithm>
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

 private:
  // Small enough that malloc reuses its own memory instead of asking the kernel for fresh pages.
  static constexpr size_t kChunkBytes = size_t{32} << 10;

  [[gnu::noinline]] void grow(size_t bytes) {
    left_ = std::max(bytes, kChunkBytes);
    next_ = chunks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(left_)).get();
  }

  std::vector<std::unique_ptr<std::byte[]>> chunks_;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace underpass::ir
