#include "layer/core/template_writes.h"

#include "ir/error.h"

namespace underpass::layer {
namespace {

template <class T>
const T* gather(Arena& arena, const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  constexpr size_t kBytes = sizeof(std::array<T, 1>);
  auto* elements = static_cast<std::byte*>(arena.take(entry.descriptorCount * kBytes));
  for (size_t i = 0; i < entry.descriptorCount; ++i) {
    std::memcpy(elements + i * kBytes,
                static_cast<const std::byte*>(data) + entry.offset + i * entry.stride, kBytes);
  }
  return reinterpret_cast<const T*>(elements);
}

}  // namespace

std::vector<VkWriteDescriptorSet> writesOf(Arena& arena, const UpdateTemplate& updates,
                                           const void* data, VkDescriptorSet set) {
  std::vector<VkWriteDescriptorSet> writes;
  for (const VkDescriptorUpdateTemplateEntry& entry : updates.entries) {
    if (entry.descriptorCount == 0) continue;
    VkWriteDescriptorSet& write =
        writes.emplace_back(VkWriteDescriptorSet{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                 .dstSet = set,
                                                 .dstBinding = entry.dstBinding,
                                                 .dstArrayElement = entry.dstArrayElement,
                                                 .descriptorCount = entry.descriptorCount,
                                                 .descriptorType = entry.descriptorType});
    switch (dataOf(entry.descriptorType)) {
      case DescriptorData::Images:
        write.pImageInfo = gather<VkDescriptorImageInfo>(arena, entry, data);
        break;
      case DescriptorData::Buffers:
        write.pBufferInfo = gather<VkDescriptorBufferInfo>(arena, entry, data);
        break;
      case DescriptorData::TexelBuffers:
        write.pTexelBufferView = gather<VkBufferView>(arena, entry, data);
        break;
      case DescriptorData::Chained:
        if (entry.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
          const VkWriteDescriptorSetInlineUniformBlock block{
              kStructureType<VkWriteDescriptorSetInlineUniformBlock>, nullptr,
              entry.descriptorCount, static_cast<const std::byte*>(data) + entry.offset};
          write.pNext = arena.copy(&block, 1);
          break;
        }
        if (entry.descriptorType != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
          ir::unsupported("a template has an unknown kind of descriptor");
        }
        const VkWriteDescriptorSetAccelerationStructureKHR structures{
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr,
            entry.descriptorCount, gather<VkAccelerationStructureKHR>(arena, entry, data)};
        write.pNext = arena.copy(&structures, 1);
    }
  }
  return writes;
}

}  // namespace underpass::layer
