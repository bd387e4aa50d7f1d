// Checks the descriptors that are written or pushed.

#include <cstring>

#include "tests/support/test_driver/lax_access.h"
#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {
namespace {

// A template's data need not be aligned.
template <typename T>
T read(const void* array, size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array) + offset, sizeof(T));
  return value;
}

// Each is at `offset` in the array for its type.
void useDescriptor(const Uses& uses, VkDescriptorType type, const void* array, size_t offset) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
      uses.feature("nullDescriptor", !read<VkDescriptorImageInfo>(array, offset).imageView);
      break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      uses.feature("nullDescriptor", !read<uint64_t>(array, offset));
      break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
      if (const auto range = read<VkDescriptorBufferInfo>(array, offset).range;
          range != VK_WHOLE_SIZE) {
        uses.limit("maxUniformBufferRange", range);
      }
      [[fallthrough]];
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      uses.feature("nullDescriptor", !read<VkDescriptorBufferInfo>(array, offset).buffer);
      break;
    default: break;
  }
}

std::pair<const void*, size_t> arrayAndStride(const VkWriteDescriptorSet& write) {
  if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    return {write.pImageInfo, sizeof(VkDescriptorImageInfo)};
  }
  if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
    return {static_cast<const void*>(write.pTexelBufferView), sizeof(uint64_t)};
  }
  return {write.pBufferInfo, sizeof(VkDescriptorBufferInfo)};
}

void useWrites(const Uses& uses, uint32_t count, const VkWriteDescriptorSet* writes) {
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) {
    const auto [array, stride] = arrayAndStride(write);
    for (uint32_t i = 0; i < write.descriptorCount; ++i) {
      useDescriptor(uses, write.descriptorType, array, i * stride);
    }
  }
}

void update(VkDevice handle, uint32_t count, const VkWriteDescriptorSet* writes, uint32_t copyCount,
            const VkCopyDescriptorSet* copies) {
  const Uses uses(handle, "vkUpdateDescriptorSets");
  useWrites(uses, count, writes);
  UNDERPASS_NEXT(uses.device, vkUpdateDescriptorSets)
  (handle, count, Widened(uses.device).of(count, writes), copyCount, copies);
}

void push(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
          uint32_t set, uint32_t count, const VkWriteDescriptorSet* writes) {
  const Uses uses(commands, "vkCmdPushDescriptorSet");
  useWrites(uses, count, writes);
  UNDERPASS_NEXT(uses.device, vkCmdPushDescriptorSet)
  (commands, point, layout, set, count, Widened(uses.device).of(count, writes));
}

void push2(const Uses& uses, const VkPushDescriptorSetInfo* info) {
  useWrites(uses, info->descriptorWriteCount, info->pDescriptorWrites);
}

VKAPI_ATTR VkResult VKAPI_CALL createTemplate(VkDevice handle,
                                              const VkDescriptorUpdateTemplateCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkDescriptorUpdateTemplate* made) {
  Device& device = deviceOf(handle);
  const auto next = UNDERPASS_NEXT(device, vkCreateDescriptorUpdateTemplate);
  if (const VkResult result = next(handle, info, allocator, made)) return result;
  const std::lock_guard lock(device.mutex);
  const std::span entries(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  device.templates[*made].assign(entries.begin(), entries.end());
  return VK_SUCCESS;
}

void useTemplate(const Uses& uses, VkDescriptorUpdateTemplate handle, const void* data) {
  const std::lock_guard lock(uses.device.mutex);
  for (const VkDescriptorUpdateTemplateEntry& entry : uses.device.templates[handle]) {
    for (uint32_t i = 0; i < entry.descriptorCount; ++i) {
      useDescriptor(uses, entry.descriptorType, data, entry.offset + i * entry.stride);
    }
  }
}

void updateByTemplate(VkDevice device, VkDescriptorSet set, VkDescriptorUpdateTemplate handle,
                      const void* data) {
  const Uses uses(device, "vkUpdateDescriptorSetWithTemplate");
  useTemplate(uses, handle, data);
  UNDERPASS_NEXT(uses.device, vkUpdateDescriptorSetWithTemplate)
  (device, set, handle, Widened(uses.device).of(handle, data));
}

void pushByTemplate(const Uses& uses, VkDescriptorUpdateTemplate handle, VkPipelineLayout, uint32_t,
                    const void* data) {
  useTemplate(uses, handle, data);
}

void pushByTemplate2(const Uses& uses, const VkPushDescriptorSetWithTemplateInfo* info) {
  useTemplate(uses, info->descriptorUpdateTemplate, info->pData);
}

}  // namespace

std::span<const Hook> descriptorHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkUpdateDescriptorSets, update),
      UNDERPASS_HOOK(vkCmdPushDescriptorSet, push),
      UNDERPASS_INSPECT(vkCmdPushDescriptorSet2, push2),
      UNDERPASS_HOOK(vkCreateDescriptorUpdateTemplate, createTemplate),
      UNDERPASS_HOOK(vkUpdateDescriptorSetWithTemplate, updateByTemplate),
      UNDERPASS_INSPECT(vkCmdPushDescriptorSetWithTemplate, pushByTemplate),
      UNDERPASS_INSPECT(vkCmdPushDescriptorSetWithTemplate2, pushByTemplate2),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
