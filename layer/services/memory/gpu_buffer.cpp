#include "layer/services/memory/gpu_buffer.h"

#include "layer/core/device.h"
#include "layer/vk/driver_failure.h"

namespace underpass::layer {
namespace {

// Vulkan promises both kinds of type for every buffer.
uint32_t typeWith(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                  VkFlags wanted) {
  uint32_t type = 0;
  while (type + 1 < memory.memoryTypeCount &&
         (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted)) {
    ++type;
  }
  return type;
}

}  // namespace

std::unique_ptr<GpuBuffer> GpuBuffer::create(const Device& device, VkDeviceSize size,
                                             VkBufferUsageFlags usage, Place place) {
  const DeviceDispatch& driver = device.driver;
  auto made = std::make_unique<GpuBuffer>(device);
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
  VkBuffer buffer = VK_NULL_HANDLE;
  require(driver.CreateBuffer(device.handle, &info, nullptr, &buffer));
  made->buffer_ = buffer;

  VkMemoryRequirements needs;
  driver.GetBufferMemoryRequirements(device.handle, buffer, &needs);
  const bool isAddressed = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  const VkFlags wanted = place == Place::Device ? VkFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}
                                                : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = isAddressed ? &flags : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = typeWith(device.offer.driver().memory, needs.memoryTypeBits, wanted)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  require(driver.AllocateMemory(device.handle, &allocation, nullptr, &memory));
  made->memory_ = memory;
  require(driver.BindBufferMemory(device.handle, buffer, memory, 0));
  if (place == Place::HostCoherent) {
    void* bytes = nullptr;
    require(driver.MapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    made->bytes_ = static_cast<std::byte*>(bytes);
  }
  if (isAddressed) made->address_ = addressOf(device, buffer);
  return made;
}

VkDeviceAddress addressOf(const Device& device, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                        buffer};
  return device.driver.GetBufferDeviceAddress(device.handle, &query);
}

GpuBuffer::~GpuBuffer() {
  device_.driver.DestroyBuffer(device_.handle, buffer_, nullptr);
  device_.driver.FreeMemory(device_.handle, memory_, nullptr);
}

}  // namespace underpass::layer
