#include "layer/services/memory/memory.h"

#include "ir/error.h"
#include "layer/core/hook.h"

namespace underpass::layer {
namespace {

struct Chunk {
  BufferPlace place;
  std::byte* bytes;
};

// A device's supply of small chunks. They are cut from a few large allocations, since drivers allow
// fewer allocations than applications have command buffers.
class ChunkPool {
 public:
  Chunk take(const Device& device) {
    constexpr size_t kBlockBytes = 1 << 20;
    std::unique_lock lock(mutex_);
    if (free_.empty()) {
      lock.unlock();
      VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
      if (device.offer.uses("device_addresses")) {
        usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
      }
      auto made = GpuBuffer::create(device, kBlockBytes, usage, GpuBuffer::Place::HostCoherent);
      lock.lock();
      const GpuBuffer& block = *blocks_.emplace_back(std::move(made));
      // Giving back happens in destructors, and must never allocate.
      free_.reserve(blocks_.size() * (kBlockBytes / kMostBytesInUpload));
      // The last chunk stays unused, for drivers that load a little past what a shader reads.
      for (size_t at = 0; at + kMostBytesInUpload < kBlockBytes; at += kMostBytesInUpload) {
        free_.push_back({{block.handle(), at, block.address() + at}, block.bytes() + at});
      }
    }
    const Chunk chunk = free_.back();
    free_.pop_back();
    return chunk;
  }

  void giveBack(std::span<const Chunk> chunks) {
    const std::lock_guard lock(mutex_);
    free_.insert(free_.end(), chunks.begin(), chunks.end());
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<GpuBuffer>> blocks_;
  std::vector<Chunk> free_;
};

// Those of one recording.
struct Uploads {
  explicit Uploads(const Device& device) : pool(device.service<ChunkPool>()) {}
  ~Uploads() { pool.giveBack(chunks); }

  ChunkPool& pool;
  std::vector<Chunk> chunks;
  size_t used = 0;  // Of the last chunk.
};

void attach(Device& device, const VkDeviceCreateInfo&) { device.services.get<ChunkPool>(); }

}  // namespace

extern const Implementation kMemory{.attach = attach};

BufferPlace upload(CommandBuffer& buffer, const void* bytes, size_t size) {
  constexpr size_t kAlignment = 16;
  if (size > kMostBytesInUpload) ir::unsupported("a draw has over 4 KiB of one kind of state");
  Uploads& uploads = buffer.recordingData.get<Uploads>(buffer.device);
  if (uploads.chunks.empty() || uploads.used + size > kMostBytesInUpload) {
    uploads.chunks.push_back(uploads.pool.take(buffer.device));
    uploads.used = 0;
  }
  const auto& [place, start] = uploads.chunks.back();
  const size_t offset = uploads.used;
  uploads.used += (size + kAlignment - 1) / kAlignment * kAlignment;
  std::copy_n(static_cast<const std::byte*>(bytes), size, start + offset);
  return {place.buffer, place.offset + offset, place.address + offset};
}

const BufferPlace& LastUpload::placeOf(CommandBuffer& buffer, std::span<const std::byte> bytes) {
  if (place_.buffer == VK_NULL_HANDLE || !std::ranges::equal(bytes, bytes_)) {
    place_ = upload(buffer, bytes.data(), bytes.size());
    bytes_.assign(bytes.begin(), bytes.end());
  }
  return place_;
}

}  // namespace underpass::layer
