#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace underpass::layer::stages {

// Memory for one recording's commands. The next recording uses it again.
class Arena {
 public:
  explicit Arena(VkFlags emulatedStages) : emulatedStages_(emulatedStages) {}

  // Copies name these pipeline stages as the vertex shader's.
  VkFlags emulatedStages() const { return emulatedStages_; }

  void* take(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > left_) grow(bytes);
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }

  void* copy(const void* source, size_t bytes) {
    return source && bytes > 0 ? std::memcpy(take(bytes), source, bytes) : nullptr;
  }
  template <class T>
  T* copy(const T* source, size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    return static_cast<T*>(copy(static_cast<const void*>(source), count * sizeof(T)));
  }
  template <class T>
  T* copyStrided(const T* source, size_t count, size_t stride) {
    const size_t bytes = count == 0 ? 0 : (count - 1) * stride + sizeof(T);
    return static_cast<T*>(copy(static_cast<const void*>(source), bytes));
  }
  char* copyText(const char* text) { return copy(text, text ? std::strlen(text) + 1 : 0); }

  void reset() {
    blocks_.resize(used_);
    used_ = left_ = 0;
  }

 private:
  void grow(size_t bytes) {
    constexpr size_t kBlockBytes = 16 << 10;
    if (used_ == blocks_.size()) blocks_.emplace_back();
    std::vector<std::byte>& block = blocks_[used_++];
    block.resize(std::max({bytes, kBlockBytes, block.size()}));
    next_ = block.data();
    left_ = block.size();
  }

  VkFlags emulatedStages_;
  std::vector<std::vector<std::byte>> blocks_;
  size_t used_ = 0;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace underpass::layer::stages
