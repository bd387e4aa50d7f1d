#include "layer/core/hook.h"
#include "layer/services/memory/memory.h"

namespace underpass::layer {
namespace {

struct BufferRules {
  std::vector<std::pair<VkFlags, VkFlags>> usages;
  VkFlags withheld = 0;
  bool keepsSizes = false;
};

struct Buffer : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_BUFFER;
  explicit Buffer(VkDeviceSize size) : size(size) {}

  VkDeviceSize size;
};

VkBufferCreateInfo forDriver(const Device& device, Copier& copier, VkBufferCreateInfo info) {
  auto* usage2 = copier.edit<VkBufferUsageFlags2CreateInfo>(info.pNext);
  const BufferRules& rules = device.service<BufferRules>();
  for (const auto& [wanted, added] : rules.usages) {
    if (info.usage & wanted) info.usage |= added;
    if (usage2 && (usage2->usage & wanted)) usage2->usage |= added;
  }
  info.usage &= ~rules.withheld;
  if (usage2) usage2->usage &= ~VkFlags64{rules.withheld};
  return info;
}

VkResult create(Device& device, const VkBufferCreateInfo* given,
                const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  Copier copier(device.log);
  const VkBufferCreateInfo info = forDriver(device, copier, *given);
  require(device.driver.CreateBuffer(device.handle, &info, allocator, buffer));
  if (device.service<BufferRules>().keepsSizes) {
    device.objects.add(*buffer, std::make_shared<Buffer>(info.size));
  }
  return VK_SUCCESS;
}

void getRequirements(Device& device, const VkDeviceBufferMemoryRequirements* given,
                     VkMemoryRequirements2* requirements) {
  Copier copier(device.log);
  const VkBufferCreateInfo info = forDriver(device, copier, *given->pCreateInfo);
  const VkDeviceBufferMemoryRequirements query{given->sType, given->pNext, &info};
  device.driver.GetDeviceBufferMemoryRequirements(device.handle, &query, requirements);
}

}  // namespace

void addBufferUsage(Device& device, VkBufferUsageFlags wanted, VkBufferUsageFlags added) {
  device.services.get<BufferRules>().usages.emplace_back(wanted, added);
  hook<&DeviceDispatch::CreateBuffer, create>(device);
  hook<&DeviceDispatch::GetDeviceBufferMemoryRequirements, getRequirements>(device);
}

void replaceBufferUsage(Device& device, VkBufferUsageFlags replaced, VkBufferUsageFlags added) {
  addBufferUsage(device, replaced, added);
  device.service<BufferRules>().withheld |= replaced;
}

void keepBufferSizes(Device& device) {
  device.services.get<BufferRules>().keepsSizes = true;
  hook<&DeviceDispatch::CreateBuffer, create>(device);
  hookDestruction<&DeviceDispatch::DestroyBuffer, Buffer>(device);
}

// The layer's own buffers have no record, and are bound with their size.
VkDeviceSize bytesIn(const Device& device, const BoundBuffer& bound) {
  const Buffer* buffer = device.objects.peek<Buffer>(bound.buffer);
  if (!buffer)
    return bound.buffer == VK_NULL_HANDLE || bound.size == VK_WHOLE_SIZE ? 0 : bound.size;
  return std::min(buffer->size - std::min(buffer->size, bound.offset), bound.size);
}

}  // namespace underpass::layer
