#pragma once

#include "layer/core/command_buffer.h"
#include "layer/services/memory/gpu_buffer.h"

namespace underpass::layer {

struct BufferPlace {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceAddress address = 0;  // Only where the layer uses device addresses.
  std::byte* bytes = nullptr;   // If the host sees it.

  BufferPlace operator+(VkDeviceSize more) const {
    return {buffer, offset + more, address + more, bytes ? bytes + more : nullptr};
  }
};

// Host-coherent memory, aligned to 16 bytes. It stays until the next recording, so the command
// buffer can be submitted again, or several times at once. These throw DriverFailure.
BufferPlace reserveUpload(CommandBuffer& buffer, size_t size);
// For the target of a transfer. Validation takes a draw to read on to the end of its vertex
// buffers, so this is never in one.
BufferPlace reserveForCopy(CommandBuffer& buffer, size_t size);
BufferPlace uploadBytes(CommandBuffer& buffer, std::span<const std::byte> bytes);
template <class T>
BufferPlace upload(CommandBuffer& buffer, const T& value) {
  return uploadBytes(buffer, std::as_bytes(std::span(&value, 1)));
}
template <class T>
BufferPlace upload(CommandBuffer& buffer, const std::vector<T>& values) {
  return uploadBytes(buffer, std::as_bytes(std::span(values)));
}
// The same kind of memory, which stays until the result goes. Its offset is a multiple of its size,
// rounded up to a power of two.
Cleanup reserveLasting(const Device& device, size_t size, BufferPlace& place);
size_t uploadedBytes(CommandBuffer& buffer);
// For a command buffer of the layer's own, when the GPU has finished with them.
void releaseUploads(CommandBuffer& buffer);

// v3dv reads its list of allocations at each submission, and has no lock for that. On other drivers
// this locks nothing.
std::unique_lock<std::mutex> lockAllocations(const Device& device);

// The last value that was uploaded, so that equal draws share it.
class LastUpload {
 public:
  const BufferPlace& placeOf(CommandBuffer& buffer, std::span<const std::byte> bytes);

 private:
  std::vector<std::byte> bytes_;
  BufferPlace place_;
};

// Has the application's buffers get the usage `added` if they have any of `wanted`.
void addBufferUsage(Device& device, VkBufferUsageFlags wanted, VkBufferUsageFlags added);
// The same, for a usage that the driver must not get.
void replaceBufferUsage(Device& device, VkBufferUsageFlags replaced, VkBufferUsageFlags added);
// Has the device keep their sizes.
void keepBufferSizes(Device& device);
// How much of a binding lies in its buffer.
VkDeviceSize bytesIn(const Device& device, const BoundBuffer& bound);

// Of a draw whose count is in a buffer. Applications give a huge limit to mean none.
template <class Counted>
uint32_t mostDrawsOf(const Device& device, const Counted& draw) {
  const VkDeviceSize bytes = bytesIn(device, {draw.buffer, draw.offset});
  const VkDeviceSize size = std::is_same_v<Counted, cmd::DrawIndirectCount>
                                ? sizeof(VkDrawIndirectCommand)
                                : sizeof(VkDrawIndexedIndirectCommand);
  const VkDeviceSize held = bytes < size ? 0 : (bytes - size) / std::max(draw.stride, 1U) + 1;
  return static_cast<uint32_t>(std::min<VkDeviceSize>(draw.maxDrawCount, held));
}

}  // namespace underpass::layer
