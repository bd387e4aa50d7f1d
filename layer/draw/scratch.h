#pragma once

#include <vulkan/vulkan_core.h>

#include <mutex>
#include <span>
#include <vector>

#include "layer/draw/gpu_buffer.h"

// Host-coherent memory for the values that the layer gives to draws.
namespace underpass::layer {

struct Device;

struct BufferPlace {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceAddress address = 0;  // Only where the layer uses device addresses.

  bool operator==(const BufferPlace&) const = default;
};

// A device's supply of small chunks. They are cut from a few large allocations, since drivers allow
// fewer allocations than applications have command buffers.
class ScratchPool {
 public:
  static constexpr size_t kChunkBytes = 4096;
  struct Chunk {
    BufferPlace place;
    std::byte* bytes;
  };

  explicit ScratchPool(const Device& device) : device_(device) {}

  VkResult take(Chunk& chunk);
  void giveBack(std::span<const Chunk> chunks);
  void destroy() { blocks_.clear(); }

 private:
  const Device& device_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<GpuBuffer>> blocks_;
  std::vector<Chunk> free_;
};

// One command buffer's values. Each is written once and stays until the next recording, so the
// command buffer can be submitted again, or several times at once.
class Scratch {
 public:
  explicit Scratch(ScratchPool& pool) : pool_(pool) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { pool_.giveBack(chunks_); }

  // Aligned to 16 bytes.
  VkResult write(const void* bytes, size_t size, BufferPlace& place);

 private:
  ScratchPool& pool_;
  std::vector<ScratchPool::Chunk> chunks_;
  size_t used_ = 0;  // Of the last chunk.
};

}  // namespace underpass::layer
