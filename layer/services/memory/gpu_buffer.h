#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <memory>

#include "layer/core/device.h"

namespace underpass::layer {

VkDeviceAddress addressOf(const Device& device, VkBuffer buffer);

// Left unused at the end of a buffer, for drivers that load a little past what a shader reads.
inline constexpr size_t kOverreadBytes = 4096;

// A buffer of the layer's own, with its memory.
class GpuBuffer {
 public:
  enum class Place { Device, HostCoherent };

  // Throws DriverFailure.
  static std::unique_ptr<GpuBuffer> create(const Device& device, VkDeviceSize size,
                                           VkBufferUsageFlags usage, Place place);
  explicit GpuBuffer(const Device& device) : device_(device) {}
  GpuBuffer(const GpuBuffer&) = delete;
  ~GpuBuffer();

  VkBuffer handle() const { return buffer_; }
  VkDeviceAddress address() const { return address_; }  // If its usage asks for one.
  std::byte* bytes() const { return bytes_; }           // If the host sees it.

 private:
  const Device& device_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  VkDeviceAddress address_ = 0;
  std::byte* bytes_ = nullptr;
};

// Device memory for the layer's own images. Throws DriverFailure.
Cleanup allocateMemory(const Device& device, const VkMemoryRequirements& needs,
                       VkDeviceMemory& memory);
// For an image of the layer's own, which it binds. Throws DriverFailure.
Cleanup allocateFor(const Device& device, VkImage image);

}  // namespace underpass::layer
