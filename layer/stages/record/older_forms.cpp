// Commands that say what older ones say are held as those, so that there are fewer to follow.

#include "layer/stages/record/command_buffer.h"

namespace underpass::layer::stages {
namespace {

const DeviceDispatch& held(CommandBuffer& buffer) { return buffer.stages().device.next; }

// The application may have it under only one of its names.
PFN_vkCmdPushDescriptorSetKHR pushOf(CommandBuffer& buffer) {
  if (held(buffer).CmdPushDescriptorSet) return held(buffer).CmdPushDescriptorSet;
  return held(buffer).CmdPushDescriptorSetKHR;
}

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

void pushWithTemplate(CommandBuffer& buffer, VkDescriptorUpdateTemplate handle,
                      VkPipelineLayout layout, uint32_t set, const void* data) {
  const auto known = buffer.stages().updateTemplates.find(handle);
  Arena& arena = buffer.arena();
  std::vector<VkWriteDescriptorSet> writes;
  for (const VkDescriptorUpdateTemplateEntry& entry : known->entries) {
    if (entry.descriptorCount == 0) continue;
    VkWriteDescriptorSet& write =
        writes.emplace_back(VkWriteDescriptorSet{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                 .dstBinding = entry.dstBinding,
                                                 .dstArrayElement = entry.dstArrayElement,
                                                 .descriptorCount = entry.descriptorCount,
                                                 .descriptorType = entry.descriptorType});
    switch (descriptorsOf(entry.descriptorType)) {
      case Descriptors::Images:
        write.pImageInfo = gather<VkDescriptorImageInfo>(arena, entry, data);
        break;
      case Descriptors::Buffers:
        write.pBufferInfo = gather<VkDescriptorBufferInfo>(arena, entry, data);
        break;
      case Descriptors::TexelBuffers:
        write.pTexelBufferView = gather<VkBufferView>(arena, entry, data);
        break;
      case Descriptors::Chained:
        if (entry.descriptorType != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
          ir::unsupported("a template pushes a kind of descriptor that cannot be held");
        }
        const VkWriteDescriptorSetAccelerationStructureKHR structures{
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr,
            entry.descriptorCount, gather<VkAccelerationStructureKHR>(arena, entry, data)};
        write.pNext = arena.copy(&structures, 1);
    }
  }
  if (writes.empty()) return;
  pushOf(buffer)(buffer.handle(), known->bindPoint, layout, set,
                 static_cast<uint32_t>(writes.size()), writes.data());
}

template <class Work>
void forEachBindPoint(VkShaderStageFlags stages, Work work) {
  constexpr VkFlags kRays = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                            VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                            VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
  if (stages & VK_SHADER_STAGE_ALL_GRAPHICS) work(VK_PIPELINE_BIND_POINT_GRAPHICS);
  if (stages & VK_SHADER_STAGE_COMPUTE_BIT) work(VK_PIPELINE_BIND_POINT_COMPUTE);
  if (stages & kRays) work(VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
}

// VK_SHADER_STAGE_ALL names stages that the device may lack.
VkShaderStageFlags present(CommandBuffer& buffer, VkShaderStageFlags stages) {
  if (held(buffer).CmdTraceRaysKHR) return stages;
  return stages & (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT);
}

void bindSets2(CommandBuffer& buffer, const VkBindDescriptorSetsInfoKHR* info) {
  forEachBindPoint(present(buffer, info->stageFlags), [&](VkPipelineBindPoint point) {
    held(buffer).CmdBindDescriptorSets(buffer.handle(), point, info->layout, info->firstSet,
                                       info->descriptorSetCount, info->pDescriptorSets,
                                       info->dynamicOffsetCount, info->pDynamicOffsets);
  });
}

void pushSet2(CommandBuffer& buffer, const VkPushDescriptorSetInfoKHR* info) {
  forEachBindPoint(present(buffer, info->stageFlags), [&](VkPipelineBindPoint point) {
    pushOf(buffer)(buffer.handle(), point, info->layout, info->set, info->descriptorWriteCount,
                   info->pDescriptorWrites);
  });
}

void pushWithTemplate2(CommandBuffer& buffer, const VkPushDescriptorSetWithTemplateInfoKHR* info) {
  pushWithTemplate(buffer, info->descriptorUpdateTemplate, info->layout, info->set, info->pData);
}

void pushConstants2(CommandBuffer& buffer, const VkPushConstantsInfoKHR* info) {
  held(buffer).CmdPushConstants(buffer.handle(), info->layout, info->stageFlags, info->offset,
                                info->size, info->pValues);
}

}  // namespace

void useOlderForms(DeviceDispatch& table) {
  table.CmdPushDescriptorSetWithTemplateKHR = Recorded<pushWithTemplate>::call;
  table.CmdBindDescriptorSets2KHR = Recorded<bindSets2>::call;
  table.CmdPushDescriptorSet2KHR = Recorded<pushSet2>::call;
  table.CmdPushDescriptorSetWithTemplate2KHR = Recorded<pushWithTemplate2>::call;
  table.CmdPushConstants2KHR = Recorded<pushConstants2>::call;
}

}  // namespace underpass::layer::stages
