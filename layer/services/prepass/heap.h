#pragma once

#include "layer/services/compute/compute.h"

namespace underpass::layer {

// The memory in which the kernels of one queue work. Every pass uses the same, in turn. It grows by
// blocks, which stay where they are, so recorded commands stay right. Safe to use from any thread.
class Heap {
 public:
  struct Block {
    BufferPlace place;
    uint64_t size;
  };

  explicit Heap(const Device& device);

  uint64_t budget() const { return budget_; }
  // If there is no such block yet, it makes one of at least `bytes`, unless the budget or the
  // driver has no room. One that `isNeeded` may exceed the budget, and throws DriverFailure.
  std::optional<Block> block(size_t index, uint64_t bytes, bool isNeeded);

 private:
  const Device& device_;
  const uint64_t budget_;
  std::mutex mutex_;
  std::vector<std::pair<std::unique_ptr<GpuBuffer>, uint64_t>> blocks_;
  uint64_t total_ = 0;
  bool isFull_ = false;  // The driver has refused a block.
};

// What one level of the pre-pass has taken of a heap. It lies above the level before it.
class Scratch {
 public:
  static constexpr uint64_t kMostInOnePiece = 16 << 20;

  Scratch(Heap& heap, const Scratch* below, bool isLast)
      : heap_(heap), below_(below), isLast_(isLast) {}

  uint64_t share() const;
  // How much can be taken next: at least `least`, and `liked` if that can be. It is 0 if the level
  // is full, and never while it is empty.
  uint64_t room(uint64_t least, uint64_t liked);
  // One job's arrays may come to `room` together.
  BufferPlace take(uint64_t bytes);
  void clear() { taken_ = 0; }

 private:
  struct Cursor {
    size_t block = 0;
    uint64_t offset = 0;
  };

  Cursor top() const { return taken_ > 0 ? cursor_ : below_ ? below_->top() : Cursor{}; }
  uint64_t takenInAll() const { return taken_ + (below_ ? below_->takenInAll() : 0); }
  bool findRoom(uint64_t bytes, bool isNeeded);

  Heap& heap_;
  const Scratch* below_;
  const bool isLast_;
  Cursor cursor_;
  Heap::Block block_{};
  uint64_t taken_ = 0;
};

}  // namespace underpass::layer
