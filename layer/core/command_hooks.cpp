// The life of command buffers, and the hooks that only record their command.

#include <unordered_set>

#include "layer/core/command_buffer.h"
#include "layer/core/hook.h"

namespace underpass::layer {
namespace {

struct CommandPool : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_COMMAND_POOL;

  uint32_t family = 0;
  std::unordered_set<VkCommandBuffer> buffers;
};

VkResult createPool(Device& device, const VkCommandPoolCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkCommandPool* handle) {
  auto pool = std::make_shared<CommandPool>();
  pool->family = info->queueFamilyIndex;
  require(device.driver.CreateCommandPool(device.handle, info, allocator, handle));
  device.objects.add(*handle, std::move(pool));
  return VK_SUCCESS;
}

void destroyPool(Device& device, VkCommandPool handle, const VkAllocationCallbacks* allocator) {
  if (const auto pool = device.objects.find<CommandPool>(handle)) {
    for (VkCommandBuffer buffer : pool->buffers) device.objects.release<CommandBuffer>(buffer);
  }
  device.objects.release<CommandPool>(handle);
  device.driver.DestroyCommandPool(device.handle, handle, allocator);
}

VkResult allocate(Device& device, const VkCommandBufferAllocateInfo* info,
                  VkCommandBuffer* buffers) {
  require(device.driver.AllocateCommandBuffers(device.handle, info, buffers));
  const auto pool = device.objects.find<CommandPool>(info->commandPool);
  const bool isSecondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  for (VkCommandBuffer it : std::span(buffers, info->commandBufferCount)) {
    pool->buffers.insert(it);
    auto buffer =
        std::make_shared<CommandBuffer>(device, it, info->commandPool, pool->family, isSecondary);
    addShortcut(it, *buffer);
    device.objects.add(it, std::move(buffer));
  }
  return VK_SUCCESS;
}

void release(Device& device, VkCommandPool handle, uint32_t count, const VkCommandBuffer* buffers) {
  const auto pool = device.objects.find<CommandPool>(handle);
  for (VkCommandBuffer buffer : std::span(buffers, count)) {
    pool->buffers.erase(buffer);
    device.objects.release<CommandBuffer>(buffer);
  }
  device.driver.FreeCommandBuffers(device.handle, handle, count, buffers);
}

VkResult begin(CommandBuffer& buffer, const VkCommandBufferBeginInfo* info) {
  return buffer.begin(*info);
}

VkResult reset(CommandBuffer& buffer, VkCommandBufferResetFlags flags) {
  return buffer.reset(flags);
}

VkResult resetPool(Device& device, VkCommandPool handle, VkCommandPoolResetFlags flags) {
  const VkResult result = device.driver.ResetCommandPool(device.handle, handle, flags);
  for (VkCommandBuffer buffer : device.objects.find<CommandPool>(handle)->buffers) {
    device.openRecordings.close(&commandBufferOf(buffer));
  }
  return result;
}

VkResult end(CommandBuffer& buffer) { return buffer.end(); }

template <class T, class... Parameters>
[[gnu::noinline]] void recordAnyhow(VkCommandBuffer handle, Parameters... parameters) {
  CommandBuffer& buffer = commandBufferOf(handle);
  try {
    buffer.record<T>(parameters...);
  } catch (...) {
    buffer.fail();
  }
}

// The commonest commands mostly get by with no call but a last one, and so save no registers.
template <class T, class... Parameters>
VKAPI_ATTR void VKAPI_CALL record(VkCommandBuffer handle, Parameters... parameters) {
  if constexpr (T::kId == cmd::Draw::kId || T::kId == cmd::DrawIndexed::kId ||
                T::kId == cmd::PushConstants::kId) {
    CommandBuffer* buffer = commandBufferAtHand(handle);
    if (buffer && buffer->tryToDefer<T>(parameters...)) return;
  }
  recordAnyhow<T>(handle, parameters...);
}

template <auto Entry, class Result, class... Parameters>
VKAPI_ATTR Result VKAPI_CALL redirect(VkCommandBuffer handle, Parameters... parameters) {
  const CommandBuffer& buffer = commandBufferOf(handle);
  return (buffer.device.driver.*Entry)(buffer.handle, parameters...);
}

void recordChosen(Device& device, const CommandSet& isChosen) {
  hook<&DeviceDispatch::CreateCommandPool, createPool>(device);
  hook<&DeviceDispatch::DestroyCommandPool, destroyPool>(device);
  hook<&DeviceDispatch::AllocateCommandBuffers, allocate>(device);
  hook<&DeviceDispatch::FreeCommandBuffers, release>(device);
  hook<&DeviceDispatch::BeginCommandBuffer, begin>(device);
  hook<&DeviceDispatch::ResetCommandBuffer, reset>(device);
  hook<&DeviceDispatch::ResetCommandPool, resetPool>(device);
  hook<&DeviceDispatch::EndCommandBuffer, end>(device);
  DeviceDispatch& table = device.hooks.entries;
#define UNDERPASS_RECORD(name)                                            \
  if (isChosen[static_cast<size_t>(CommandId::name)] && !table.Cmd##name) \
    table.Cmd##name = record<cmd::name>;
  UNDERPASS_EACH_COMMAND(UNDERPASS_RECORD)
}

}  // namespace

void recordCommands(Device& device, std::span<const CommandId> commands) {
  CommandSet isChosen{};
  for (const CommandId id : commands) isChosen[static_cast<size_t>(id)] = true;
  recordChosen(device, isChosen);
}

void recordCommands(Device& device, bool (*isWanted)(const CommandKind&)) {
  CommandSet isChosen{};
  std::transform(kCommandKinds, kCommandKinds + kCommandCount, isChosen.begin(), isWanted);
  recordChosen(device, isChosen);
}

void redirectCommands(Device& device) {
  DeviceDispatch& table = device.hooks.entries;
#define UNDERPASS_REDIRECT(name) \
  if (!table.name) table.name = redirect<&DeviceDispatch::name>;
  UNDERPASS_EACH_VK_CMD(UNDERPASS_REDIRECT)
}

}  // namespace underpass::layer
