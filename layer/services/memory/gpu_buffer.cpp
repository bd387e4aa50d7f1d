#include "layer/services/memory/gpu_buffer.h"

#include "layer/services/memory/memory.h"

namespace underpass::layer {
namespace {

// The host reads some of it, so cached memory comes first. Vulkan promises the other kinds.
uint32_t typeFor(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                 GpuBuffer::Place place) {
  constexpr VkFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkFlags kCoherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const bool isLocal = place == GpuBuffer::Place::Device;
  for (const VkFlags wanted : {isLocal ? kLocal : kCoherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                               isLocal ? kLocal : kCoherent}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const VkFlags flags = memory.memoryTypes[type].propertyFlags;
      if ((allowed >> type & 1) && (flags & wanted) == wanted) return type;
    }
  }
  throw DriverFailure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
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
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = isAddressed ? &flags : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = typeFor(device.offer.driver().memory, needs.memoryTypeBits, place)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  const auto lock = lockAllocations(device);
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

Cleanup allocateMemory(const Device& device, const VkMemoryRequirements& needs,
                       VkDeviceMemory& memory) {
  const VkMemoryAllocateInfo allocation{
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
      typeFor(device.offer.driver().memory, needs.memoryTypeBits, GpuBuffer::Place::Device)};
  {
    const auto lock = lockAllocations(device);
    require(device.driver.AllocateMemory(device.handle, &allocation, nullptr, &memory));
  }
  return Cleanup([&device, memory] {
    const auto lock = lockAllocations(device);
    device.driver.FreeMemory(device.handle, memory, nullptr);
  });
}

Cleanup allocateFor(const Device& device, VkImage image) {
  VkMemoryRequirements needs;
  device.driver.GetImageMemoryRequirements(device.handle, image, &needs);
  VkDeviceMemory memory = VK_NULL_HANDLE;
  Cleanup release = allocateMemory(device, needs, memory);
  require(device.driver.BindImageMemory(device.handle, image, memory, 0));
  return release;
}

VkDeviceAddress addressOf(const Device& device, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                        buffer};
  return device.driver.GetBufferDeviceAddress(device.handle, &query);
}

GpuBuffer::~GpuBuffer() {
  device_.driver.DestroyBuffer(device_.handle, buffer_, nullptr);
  const auto lock = lockAllocations(device_);
  device_.driver.FreeMemory(device_.handle, memory_, nullptr);
}

}  // namespace underpass::layer
