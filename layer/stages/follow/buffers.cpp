// Kernels reach by address what the fixed stages would read and write.

#include "layer/stages/stages.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/widened_buffer.h"

namespace underpass::layer::stages {
namespace {

WidenedBuffer withAddress(const Device& device, const VkBufferCreateInfo& info) {
  // The last is for the results of queries.
  constexpr VkFlags kReached =
      VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
      VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
      VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  return {info, kReached, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, device.log};
}

VkResult create(Stages& stages, VkDevice handle, const VkBufferCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  const WidenedBuffer addressed = withAddress(stages.device, *info);
  require(stages.driver.CreateBuffer(handle, &addressed.info(), allocator, buffer));
  stages.bufferSizes.add(*buffer, std::make_shared<VkDeviceSize>(info->size));
  return VK_SUCCESS;
}

void getRequirements(Stages& stages, VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                     VkMemoryRequirements2* requirements) {
  const WidenedBuffer addressed = withAddress(stages.device, *info->pCreateInfo);
  const VkDeviceBufferMemoryRequirements query{info->sType, info->pNext, &addressed.info()};
  stages.driver.GetDeviceBufferMemoryRequirements(handle, &query, requirements);
}

VkResult allocate(Stages& stages, VkDevice handle, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const auto* dedicated = findInChain<VkMemoryDedicatedAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  ChainCopy chain(info->pNext);
  if (!dedicated || dedicated->image == VK_NULL_HANDLE) {
    chain.editOrAdd<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO)
        .flags |= VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  }
  warnOfLeftOut(chain, stages.device.log);
  VkMemoryAllocateInfo addressed = *info;
  addressed.pNext = chain.head();
  return stages.driver.AllocateMemory(handle, &addressed, allocator, memory);
}

}  // namespace

void followBuffers(DeviceDispatch& table) {
  table.CreateBuffer = Below<create>::call;
  table.DestroyBuffer =
      Below<destroyObject<&Stages::bufferSizes, &DeviceDispatch::DestroyBuffer, VkBuffer>>::call;
  table.GetDeviceBufferMemoryRequirements = Below<getRequirements>::call;
  table.AllocateMemory = Below<allocate>::call;
}

}  // namespace underpass::layer::stages
