#pragma once

#include "layer/core/command_buffer.h"
#include "layer/services/memory/gpu_buffer.h"

namespace underpass::layer {

struct BufferPlace {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceAddress address = 0;  // Only where the layer uses device addresses.
};

inline constexpr size_t kMostBytesInUpload = 4096;

// Puts values into host-coherent memory, aligned to 16 bytes. They stay until the next recording,
// so the command buffer can be submitted again, or several times at once. Throws DriverFailure.
BufferPlace upload(CommandBuffer& buffer, const void* bytes, size_t size);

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
// Has the device keep their sizes.
void keepBufferSizes(Device& device);
// How much of a binding lies in its buffer.
VkDeviceSize bytesIn(const Device& device, const BoundBuffer& bound);

}  // namespace underpass::layer
