#include "tests/support/test_driver/memory.h"

#include <algorithm>
#include <utility>

#include "tests/support/test_driver/spirv_words.h"

namespace underpass::test::driver {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL allocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkDeviceMemory* memory) {
  bool fits = true;
  record([&](Journal& to) {
    fits = info->allocationSize <= to.memoryLeft;
    if (fits && to.memoryLeft != UINT64_MAX) to.memoryLeft -= info->allocationSize;
  });
  if (!fits) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  Device& device = deviceOf(handle);
  const VkResult result = UNDERPASS_NEXT(device, vkAllocateMemory)(handle, info, allocator, memory);
  const auto* flags = findInChain<VkMemoryAllocateFlagsInfo>(
      info->pNext, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  device.allocations[*memory] = info->allocationSize;
  if (flags && (flags->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT))
    device.freedAddresses.memories.insert(*memory);
  return result;
}

void freeMemory(const Uses& uses, VkDeviceMemory memory, const VkAllocationCallbacks*) {
  const std::lock_guard lock(uses.device.mutex);
  FreedAddresses& state = uses.device.freedAddresses;
  if (state.memories.erase(memory)) ++state.frees;
  const auto freed = uses.device.allocations.extract(memory);
  record([&](Journal& to) {
    if (freed && to.memoryLeft != UINT64_MAX) to.memoryLeft += freed.mapped();
  });
}

void beginCommands(const Uses& uses, const VkCommandBufferBeginInfo*) {
  const std::lock_guard lock(uses.device.mutex);
  uses.device.freedAddresses.commands.erase(uses.commands());
}

bool usesAddresses(const ReceivedStage& stage) {
  return std::ranges::any_of(split(stage.code), [](const RawInstruction& in) {
    return in.opcode == spv::OpCapability && in[0] == spv::CapabilityPhysicalStorageBufferAddresses;
  });
}

}  // namespace

void noteAddresses(Device& device, VkPipeline pipeline, const ReceivedPipeline& stages) {
  if (!device.played.plays(kFreedAddresses)) return;
  const std::lock_guard lock(device.mutex);
  device.freedAddresses.pipelines.erase(pipeline);
  if (std::ranges::any_of(stages, usesAddresses)) device.freedAddresses.pipelines.insert(pipeline);
}

void bindAddresses(const Uses& uses, VkPipelineBindPoint point, VkPipeline pipeline) {
  const std::lock_guard lock(uses.device.mutex);
  uses.device.freedAddresses.bound[{uses.commands(), point}] = pipeline;
}

void runAddresses(const Uses& uses, VkPipelineBindPoint point) {
  const std::lock_guard lock(uses.device.mutex);
  FreedAddresses& state = uses.device.freedAddresses;
  if (state.pipelines.contains(state.bound[{uses.commands(), point}]))
    state.commands[uses.commands()];
}

void submitAddresses(Device& device, VkCommandBuffer commands) {
  const std::lock_guard lock(device.mutex);
  FreedAddresses& state = device.freedAddresses;
  const auto found = state.commands.find(commands);
  if (found == state.commands.end()) return;
  if (std::exchange(found->second, state.frees).value_or(state.frees) != state.frees) {
    reportViolation("vkQueueSubmit", "freed memory");
  }
}

std::span<const Hook> memoryHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkAllocateMemory, allocateMemory),
      UNDERPASS_INSPECT(vkFreeMemory, freeMemory),
      UNDERPASS_INSPECT(vkBeginCommandBuffer, beginCommands),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
