// Commands that say what older ones say are recorded as those, so that there are fewer to follow.

#include "ir/error.h"
#include "layer/core/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

VkResult createTemplate(Device& device, const VkDescriptorUpdateTemplateCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  auto record = std::make_shared<UpdateTemplate>();
  record->bindPoint = info->pipelineBindPoint;
  record->entries.assign(info->pDescriptorUpdateEntries,
                         info->pDescriptorUpdateEntries + info->descriptorUpdateEntryCount);
  require(device.driver.CreateDescriptorUpdateTemplate(device.handle, info, allocator, made));
  device.objects.add(*made, std::move(record));
  return VK_SUCCESS;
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
  const auto known = buffer.device.objects.find<UpdateTemplate>(handle);
  Arena& arena = buffer.arena;
  std::vector<VkWriteDescriptorSet> writes;
  for (const VkDescriptorUpdateTemplateEntry& entry : known->entries) {
    if (entry.descriptorCount == 0) continue;
    VkWriteDescriptorSet& write =
        writes.emplace_back(VkWriteDescriptorSet{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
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
  buffer.record<cmd::PushDescriptorSet>(known->bindPoint, layout, set,
                                        static_cast<uint32_t>(writes.size()), writes.data());
}

// VK_SHADER_STAGE_ALL names stages that the device may lack.
template <class T, class... Parameters>
void recordAtBindPoints(CommandBuffer& buffer, VkShaderStageFlags stages,
                        Parameters... parameters) {
  constexpr VkFlags kRays = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                            VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                            VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
  auto recordIf = [&](bool isNamed, VkPipelineBindPoint point) {
    if (isNamed) buffer.record<T>(point, parameters...);
  };
  recordIf(stages & VK_SHADER_STAGE_ALL_GRAPHICS, VK_PIPELINE_BIND_POINT_GRAPHICS);
  recordIf(stages & VK_SHADER_STAGE_COMPUTE_BIT, VK_PIPELINE_BIND_POINT_COMPUTE);
  recordIf((stages & kRays) && buffer.device.driver.CmdTraceRaysKHR,
           VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
}

void bindSets2(CommandBuffer& buffer, const VkBindDescriptorSetsInfo* it) {
  recordAtBindPoints<cmd::BindDescriptorSets>(buffer, it->stageFlags, it->layout, it->firstSet,
                                              it->descriptorSetCount, it->pDescriptorSets,
                                              it->dynamicOffsetCount, it->pDynamicOffsets);
}

void pushSet2(CommandBuffer& buffer, const VkPushDescriptorSetInfo* it) {
  recordAtBindPoints<cmd::PushDescriptorSet>(buffer, it->stageFlags, it->layout, it->set,
                                             it->descriptorWriteCount, it->pDescriptorWrites);
}

void pushWithTemplate2(CommandBuffer& buffer, const VkPushDescriptorSetWithTemplateInfo* it) {
  pushWithTemplate(buffer, it->descriptorUpdateTemplate, it->layout, it->set, it->pData);
}

void pushConstants2(CommandBuffer& buffer, const VkPushConstantsInfo* it) {
  buffer.record<cmd::PushConstants>(it->layout, it->stageFlags, it->offset, it->size, it->pValues);
}

void setOffsets2(CommandBuffer& buffer, const VkSetDescriptorBufferOffsetsInfoEXT* it) {
  recordAtBindPoints<cmd::SetDescriptorBufferOffsetsEXT>(buffer, it->stageFlags, it->layout,
                                                         it->firstSet, it->setCount,
                                                         it->pBufferIndices, it->pOffsets);
}

void bindSamplers2(CommandBuffer& buffer, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT* it) {
  recordAtBindPoints<cmd::BindDescriptorBufferEmbeddedSamplersEXT>(buffer, it->stageFlags,
                                                                   it->layout, it->set);
}

}  // namespace

void recordDescriptorCommands(Device& device) {
  keepLayouts(device);
  recordCommands(
      device, {{cmd::BindDescriptorSets::kId, cmd::PushDescriptorSet::kId, cmd::PushConstants::kId,
                cmd::BindDescriptorBuffersEXT::kId, cmd::SetDescriptorBufferOffsetsEXT::kId,
                cmd::BindDescriptorBufferEmbeddedSamplersEXT::kId}});
  hook<&DeviceDispatch::CmdSetDescriptorBufferOffsets2EXT, setOffsets2>(device);
  hook<&DeviceDispatch::CmdBindDescriptorBufferEmbeddedSamplers2EXT, bindSamplers2>(device);
  hook<&DeviceDispatch::CreateDescriptorUpdateTemplate, createTemplate>(device);
  hookDestruction<&DeviceDispatch::DestroyDescriptorUpdateTemplate, UpdateTemplate>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSetWithTemplate, pushWithTemplate>(device);
  hook<&DeviceDispatch::CmdBindDescriptorSets2, bindSets2>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSet2, pushSet2>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSetWithTemplate2, pushWithTemplate2>(device);
  hook<&DeviceDispatch::CmdPushConstants2, pushConstants2>(device);
}

}  // namespace underpass::layer
