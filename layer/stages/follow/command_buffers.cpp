// The life of command buffers.

#include "layer/stages/record/command_buffer.h"

namespace underpass::layer::stages {
namespace {

VkResult createPool(Stages& stages, VkDevice handle, const VkCommandPoolCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
  require(stages.driver.CreateCommandPool(handle, info, allocator, pool));
  stages.commandPools.add(*pool,
                          std::make_shared<CommandPool>(CommandPool{info->queueFamilyIndex}));
  return VK_SUCCESS;
}

void destroyPool(Stages& stages, VkDevice handle, VkCommandPool pool,
                 const VkAllocationCallbacks* allocator) {
  if (const auto known = stages.commandPools.find(pool)) {
    for (VkCommandBuffer buffer : known->buffers) stages.commandBuffers.remove(buffer);
  }
  stages.commandPools.remove(pool);
  stages.driver.DestroyCommandPool(handle, pool, allocator);
}

VkResult allocate(Stages& stages, VkDevice handle, const VkCommandBufferAllocateInfo* info,
                  VkCommandBuffer* buffers) {
  require(stages.driver.AllocateCommandBuffers(handle, info, buffers));
  const auto pool = stages.commandPools.find(info->commandPool);
  for (VkCommandBuffer buffer : std::span(buffers, info->commandBufferCount)) {
    pool->buffers.insert(buffer);
    stages.commandBuffers.add(
        buffer, std::make_shared<CommandBuffer>(stages, buffer, pool->family, info->level));
  }
  return VK_SUCCESS;
}

void release(Stages& stages, VkDevice handle, VkCommandPool pool, uint32_t count,
             const VkCommandBuffer* buffers) {
  const auto known = stages.commandPools.find(pool);
  for (VkCommandBuffer buffer : std::span(buffers, count)) {
    known->buffers.erase(buffer);
    stages.commandBuffers.remove(buffer);
  }
  stages.driver.FreeCommandBuffers(handle, pool, count, buffers);
}

VkResult begin(Stages&, VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  return CommandBuffer::of(handle).begin(*info);
}

VkResult end(Stages&, VkCommandBuffer handle) { return CommandBuffer::of(handle).end(); }

}  // namespace

void followCommandBuffers(DeviceDispatch& table) {
  table.CreateCommandPool = Below<createPool>::call;
  table.DestroyCommandPool = Below<destroyPool>::call;
  table.AllocateCommandBuffers = Below<allocate>::call;
  table.FreeCommandBuffers = Below<release>::call;
  table.BeginCommandBuffer = Below<begin>::call;
  table.EndCommandBuffer = Below<end>::call;
}

}  // namespace underpass::layer::stages
