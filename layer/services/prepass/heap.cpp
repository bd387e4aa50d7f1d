#include "layer/services/prepass/heap.h"

#include <bit>

namespace underpass::layer {
namespace {

constexpr uint64_t kLeastBlockBytes = 256 << 10;
constexpr uint64_t kUsualMostBlockBytes = 32 << 20;
constexpr uint64_t kAlignment = 16;
constexpr uint64_t kPadding = 32 * kAlignment;  // That aligning a job's arrays can cost.

}  // namespace

Heap::Heap(const Device& device)
    : device_(device), budget_(uint64_t{device.settings.scratchMebibytes} << 20) {}

std::optional<Heap::Block> Heap::block(size_t index, uint64_t bytes, bool isNeeded) {
  const std::lock_guard lock(mutex_);
  if (index == blocks_.size()) {
    const uint64_t least = std::max(std::bit_ceil(bytes), kLeastBlockBytes);
    const uint64_t left = isFull_ ? 0 : budget_ - std::min(budget_, total_);
    const uint64_t size =
        isNeeded ? least : std::min(std::max(least, std::min(total_, kUsualMostBlockBytes)), left);
    if (size < bytes) return std::nullopt;
    try {
      // A block that could be done without must leave the driver some for uploads.
      const auto margin =
          isNeeded ? nullptr
                   : GpuBuffer::create(device_, std::min(2 * size, kUsualMostBlockBytes),
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT, GpuBuffer::Place::Device);
      blocks_.emplace_back(GpuBuffer::create(device_, size + kOverreadBytes,
                                             kKernelUsage | VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                                             GpuBuffer::Place::Device),
                           size);
    } catch (const DriverFailure& failure) {
      if (isNeeded || failure.result != VK_ERROR_OUT_OF_DEVICE_MEMORY) throw;
      isFull_ = true;
      return std::nullopt;
    }
    total_ += size;
  }
  const auto& [memory, size] = blocks_[index];
  return Block{{memory->handle(), 0, memory->address()}, size};
}

uint64_t Scratch::share() const {
  const uint64_t third = heap_.budget() / 3;
  return isLast_ ? heap_.budget() - std::min(below_->takenInAll(), 2 * third) : third;
}

bool Scratch::findRoom(uint64_t bytes, bool isNeeded) {
  for (Cursor at = top();; at = {at.block + 1, 0}) {
    const std::optional<Heap::Block> block = heap_.block(at.block, bytes, isNeeded);
    if (!block) return false;
    if (block->size - at.offset < bytes) continue;
    cursor_ = at;
    block_ = *block;
    return true;
  }
}

uint64_t Scratch::room(uint64_t least, uint64_t liked) {
  least += kPadding;
  const uint64_t left = std::max(share() - std::min(share(), taken_), taken_ == 0 ? least : 0);
  if (left < least) return 0;
  const uint64_t wanted = std::max(least, std::min({liked + kPadding, left, kMostInOnePiece}));
  if (!findRoom(wanted, false) && !findRoom(least, false) &&
      (taken_ > 0 || !findRoom(least, true))) {
    return 0;
  }
  return std::min(block_.size - cursor_.offset, left) - kPadding;
}

BufferPlace Scratch::take(uint64_t bytes) {
  bytes = (std::max<uint64_t>(bytes, 1) + kAlignment - 1) & ~(kAlignment - 1);
  taken_ += bytes;
  return block_.place + std::exchange(cursor_.offset, cursor_.offset + bytes);
}

}  // namespace underpass::layer
