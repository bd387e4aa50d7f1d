#include "layer/services/memory/memory.h"

#include <bit>

#include "layer/core/hook.h"

namespace underpass::layer {
namespace {

constexpr size_t kLeastChunkBytes = 16 << 10;

struct Chunk {
  BufferPlace place;
  size_t size;
  bool isForCopies;
};

// A device's supply of chunks, whose sizes are powers of two. They are cut from a few large
// allocations, since drivers allow fewer allocations than applications have command buffers.
class ChunkPool {
 public:
  Chunk take(const Device& device, size_t size, bool isForCopies) {
    std::unique_lock lock(mutex_);
    Stock& stock = stocks_[{size, isForCopies}];
    if (!stock.free.empty()) {
      const Chunk chunk{stock.free.back(), size, isForCopies};
      stock.free.pop_back();
      return chunk;
    }
    if (stock.bytesLeft == 0) {
      lock.unlock();
      const size_t bytes = std::max(size, size_t{1} << 20);
      auto made = makeBlock(device, bytes);
      lock.lock();
      const GpuBuffer& block = *blocks_.emplace_back(std::move(made));
      stock.unused = {block.handle(), 0, block.address(), block.bytes()};
      stock.bytesLeft = bytes;
    }
    // Giving back happens in destructors, and must not allocate.
    stock.free.reserve(std::bit_ceil(++stock.made));
    stock.bytesLeft -= size;
    return {std::exchange(stock.unused, stock.unused + size), size, isForCopies};
  }

  void giveBack(std::span<const Chunk> chunks) {
    const std::lock_guard lock(mutex_);
    for (const Chunk& chunk : chunks)
      stocks_.find({chunk.size, chunk.isForCopies})->second.free.push_back(chunk.place);
  }

 private:
  struct Stock {
    std::vector<BufferPlace> free;
    size_t made = 0;
    BufferPlace unused;  // The rest of its last block.
    size_t bytesLeft = 0;
  };

  static std::unique_ptr<GpuBuffer> makeBlock(const Device& device, size_t bytes) {
    VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    if (device.offer.uses("device_addresses")) {
      usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    }
    return GpuBuffer::create(device, bytes + kOverreadBytes, usage, GpuBuffer::Place::HostCoherent);
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<GpuBuffer>> blocks_;
  std::map<std::pair<size_t, bool>, Stock> stocks_;
};

// Those of one recording.
struct Uploads {
  explicit Uploads(const Device& device) : pool(device.service<ChunkPool>()) {}
  ~Uploads() { pool.giveBack(chunks); }

  ChunkPool& pool;
  std::vector<Chunk> chunks;
  std::array<Chunk, 2> rests{};  // Of the last small chunk of each kind.
  size_t total = 0;
};

BufferPlace reserve(CommandBuffer& buffer, size_t size, bool isForCopies) {
  size = (std::max<size_t>(size, 1) + 15) & ~size_t{15};
  Uploads& uploads = buffer.recordingData.get<Uploads>(buffer.device);
  Chunk& rest = uploads.rests[isForCopies];
  uploads.total += size;
  if (size > rest.size) {
    const size_t whole = std::max(std::bit_ceil(size), kLeastChunkBytes);
    const Chunk& chunk =
        uploads.chunks.emplace_back(uploads.pool.take(buffer.device, whole, isForCopies));
    if (whole > kLeastChunkBytes) return chunk.place;
    rest = chunk;
  }
  rest.size -= size;
  return std::exchange(rest.place, rest.place + size);
}

struct AllocationLock {
  std::mutex mutex;
};

void freeMemory(Device& device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  const auto lock = lockAllocations(device);
  device.driver.FreeMemory(device.handle, memory, allocator);
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  if (device.offer.uses("device_addresses") && device.offer.driver().has("keeps_freed_addresses")) {
    device.services.get<AllocationLock>();
    hook<&DeviceDispatch::FreeMemory, freeMemory>(device);
  }
  device.services.get<ChunkPool>();
}

}  // namespace

extern const Implementation kMemory{.attach = attach};

std::unique_lock<std::mutex> lockAllocations(const Device& device) {
  AllocationLock* lock = device.services.find<AllocationLock>();
  return lock ? std::unique_lock(lock->mutex) : std::unique_lock<std::mutex>();
}

BufferPlace reserveUpload(CommandBuffer& buffer, size_t size) {
  return reserve(buffer, size, false);
}
BufferPlace reserveForCopy(CommandBuffer& buffer, size_t size) {
  return reserve(buffer, size, true);
}

BufferPlace uploadBytes(CommandBuffer& buffer, std::span<const std::byte> bytes) {
  const BufferPlace place = reserveUpload(buffer, bytes.size());
  std::ranges::copy(bytes, place.bytes);
  return place;
}

Cleanup reserveLasting(const Device& device, size_t size, BufferPlace& place) {
  ChunkPool& pool = device.service<ChunkPool>();
  const Chunk chunk = pool.take(device, std::bit_ceil(std::max<size_t>(size, 16)), true);
  place = chunk.place;
  return Cleanup([&pool, chunk] { pool.giveBack({&chunk, 1}); });
}

size_t uploadedBytes(CommandBuffer& buffer) {
  return buffer.recordingData.get<Uploads>(buffer.device).total;
}

void releaseUploads(CommandBuffer& buffer) {
  Uploads& uploads = buffer.recordingData.get<Uploads>(buffer.device);
  uploads.pool.giveBack(std::exchange(uploads.chunks, {}));
  uploads.rests = {};
  uploads.total = 0;
}

const BufferPlace& LastUpload::placeOf(CommandBuffer& buffer, std::span<const std::byte> bytes) {
  if (place_.buffer == VK_NULL_HANDLE || bytes.size() != bytes_.size() ||
      (!bytes.empty() && std::memcmp(bytes.data(), bytes_.data(), bytes.size()) != 0)) {
    place_ = uploadBytes(buffer, bytes);
    bytes_.assign(bytes.begin(), bytes.end());
  }
  return place_;
}

}  // namespace underpass::layer
