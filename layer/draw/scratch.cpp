#include "layer/draw/scratch.h"

#include <algorithm>

#include "layer/state/device.h"
#include "layer/vulkan/driver_failure.h"

namespace underpass::layer {
namespace {

constexpr size_t kBlockBytes = 1 << 20;
constexpr size_t kAlignment = 16;

BufferPlace advanced(BufferPlace place, size_t bytes) {
  return {place.buffer, place.offset + bytes, place.address + bytes};
}

}  // namespace

VkResult ScratchPool::take(Chunk& chunk) {
  std::unique_lock lock(mutex_);
  if (free_.empty()) {
    lock.unlock();
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    if (device_.capabilities.usesDeviceAddresses()) {
      usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    }
    std::unique_ptr<GpuBuffer> block;
    try {
      block = GpuBuffer::create(device_, kBlockBytes, usage, GpuBuffer::Place::HostCoherent);
    } catch (const DriverFailure& failure) {
      return failure.result;
    }
    const Chunk whole{{block->handle(), 0, block->address()}, block->bytes()};
    lock.lock();
    blocks_.push_back(std::move(block));
    // Giving back happens in destructors, and must never allocate.
    free_.reserve(blocks_.size() * (kBlockBytes / kChunkBytes));
    // The last chunk stays unused, for drivers that load a little past what a shader reads.
    for (size_t offset = 0; offset + kChunkBytes < kBlockBytes; offset += kChunkBytes) {
      free_.push_back({advanced(whole.place, offset), whole.bytes + offset});
    }
  }
  chunk = free_.back();
  free_.pop_back();
  return VK_SUCCESS;
}

void ScratchPool::giveBack(std::span<const Chunk> chunks) {
  if (chunks.empty()) return;
  const std::lock_guard lock(mutex_);
  free_.insert(free_.end(), chunks.begin(), chunks.end());
}

VkResult Scratch::write(const void* bytes, size_t size, BufferPlace& place) {
  if (chunks_.empty() || used_ + size > ScratchPool::kChunkBytes) {
    ScratchPool::Chunk chunk{};
    if (const VkResult result = pool_.take(chunk)) return result;
    chunks_.push_back(chunk);
    used_ = 0;
  }
  const size_t offset = used_;
  used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
  std::copy_n(static_cast<const std::byte*>(bytes), size, chunks_.back().bytes + offset);
  place = advanced(chunks_.back().place, offset);
  return VK_SUCCESS;
}

}  // namespace underpass::layer
