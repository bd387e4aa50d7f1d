#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace underpass::layer {

// Memory for plain structs, all of which goes at once.
class Arena {
 public:
  void* take(size_t bytes) {
    if (!hasRoomFor(bytes)) grow(padded(bytes));
    left_ -= padded(bytes);
    return std::exchange(next_, next_ + padded(bytes));
  }
  bool hasRoomFor(size_t bytes) const { return padded(bytes) <= left_; }

  // These copy bytes alone, and give null for nothing.
  void* copy(const void* source, size_t bytes) {
    return source && bytes > 0 ? std::memcpy(take(bytes), source, bytes) : nullptr;
  }
  template <class T>
  T* copy(const T* source, size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    return static_cast<T*>(copy(static_cast<const void*>(source), count * sizeof(T)));
  }
  template <class T>
  std::span<T> copy(const std::vector<T>& source) {
    return {copy(source.data(), source.size()), source.size()};
  }
  template <class T>
  T* copyStrided(const T* source, size_t count, size_t stride) {
    const size_t bytes = count == 0 ? 0 : (count - 1) * stride + sizeof(T);
    return static_cast<T*>(copy(static_cast<const void*>(source), bytes));
  }
  char* copyText(const char* text) { return copy(text, text ? std::strlen(text) + 1 : 0); }

  // Keeps the blocks that were in use, for what comes next.
  void reset() {
    blocks_.resize(used_);
    used_ = left_ = 0;
  }

 private:
  static size_t padded(size_t bytes) { return (bytes + 7) & ~size_t{7}; }
  // Most arenas hold one create info, so the first block is small.
  [[gnu::noinline]] void grow(size_t bytes) {
    const size_t usual = size_t{512} << std::min<size_t>(used_, 5);
    if (used_ == blocks_.size()) blocks_.emplace_back();
    std::vector<std::byte>& block = blocks_[used_++];
    block.resize(std::max({bytes, usual, block.size()}));
    next_ = block.data();
    left_ = block.size();
  }

  std::vector<std::vector<std::byte>> blocks_;
  size_t used_ = 0;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace underpass::layer
