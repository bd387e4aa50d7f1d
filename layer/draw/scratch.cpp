#include "layer/draw/scratch.h"

#include <cstring>

#include "layer/state/device.h"

namespace underpass::layer {
namespace {

constexpr size_t kBlockBytes = 1 << 20;
constexpr size_t kAlignment = 16;

BufferPlace advanced(BufferPlace place, size_t bytes) {
  return {place.buffer, place.offset + bytes, place.address + bytes};
}

// Vulkan promises such a type for every buffer.
uint32_t coherentType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed) {
  constexpr VkFlags kWanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t type = 0;
  while (
      type + 1 < memory.memoryTypeCount &&
      (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & kWanted) != kWanted)) {
    ++type;
  }
  return type;
}

}  // namespace

VkResult ScratchPool::take(Chunk& chunk) {
  std::unique_lock lock(mutex_);
  if (free_.empty()) {
    lock.unlock();
    Block block;
    Chunk whole{};
    if (const VkResult result = allocate(block, whole)) {
      release(block);
      return result;
    }
    lock.lock();
    blocks_.push_back(block);
    // Giving back happens in destructors, and must never allocate.
    free_.reserve(blocks_.size() * (kBlockBytes / kChunkBytes));
    for (size_t offset = 0; offset < kBlockBytes; offset += kChunkBytes) {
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

void ScratchPool::destroy() {
  for (const Block& block : blocks_) release(block);
  blocks_.clear();
}

void ScratchPool::release(const Block& block) const {
  device_.next.DestroyBuffer(device_.handle, block.buffer, nullptr);
  device_.next.FreeMemory(device_.handle, block.memory, nullptr);
}

VkResult ScratchPool::allocate(Block& block, Chunk& whole) const {
  const DeviceDispatch& next = device_.next;
  VkDevice handle = device_.handle;
  const bool addressed = device_.hasPlanesExtension();
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = kBlockBytes,
                          .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
  if (addressed) {
    info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  }
  VkBuffer buffer = VK_NULL_HANDLE;
  if (const VkResult result = next.CreateBuffer(handle, &info, nullptr, &buffer)) return result;
  block.buffer = buffer;

  VkMemoryRequirements needs;
  next.GetBufferMemoryRequirements(handle, buffer, &needs);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = addressed ? &flags : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = coherentType(device_.capabilities.driver().memory, needs.memoryTypeBits)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  if (const VkResult result = next.AllocateMemory(handle, &allocation, nullptr, &memory)) {
    return result;
  }
  block.memory = memory;
  void* bytes = nullptr;
  if (const VkResult result = next.BindBufferMemory(handle, buffer, memory, 0)) return result;
  if (const VkResult result = next.MapMemory(handle, memory, 0, VK_WHOLE_SIZE, 0, &bytes)) {
    return result;
  }

  const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = buffer};
  const auto getAddress = device_.hasVersion(VK_API_VERSION_1_2) ? next.GetBufferDeviceAddress
                                                                 : next.GetBufferDeviceAddressKHR;
  whole = {{buffer, 0, addressed ? getAddress(handle, &query) : 0}, static_cast<std::byte*>(bytes)};
  return VK_SUCCESS;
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
  std::memcpy(chunks_.back().bytes + offset, bytes, size);
  place = advanced(chunks_.back().place, offset);
  return VK_SUCCESS;
}

}  // namespace underpass::layer
