// Commands that say what older ones say are recorded as those, so that there are fewer to follow.

#include "layer/core/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"
#include "layer/core/template_writes.h"

namespace underpass::layer {
namespace {

VkResult createTemplate(Device& device, const VkDescriptorUpdateTemplateCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  auto record = std::make_shared<UpdateTemplate>();
  record->bindPoint = info->pipelineBindPoint;
  record->entries.assign(info->pDescriptorUpdateEntries,
                         info->pDescriptorUpdateEntries + info->descriptorUpdateEntryCount);
  VkDescriptorUpdateTemplateCreateInfo own = *info;
  std::vector entries = record->entries;
  if (info->templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET) {
    const auto layout = device.objects.find<SetLayout>(info->descriptorSetLayout);
    for (auto& entry : entries) entry.dstBinding = layout->driverBindingOf(entry.dstBinding);
    own.pDescriptorUpdateEntries = entries.data();
  }
  require(device.driver.CreateDescriptorUpdateTemplate(device.handle, &own, allocator, made));
  device.objects.add(*made, std::move(record));
  return VK_SUCCESS;
}

void push(CommandBuffer& buffer, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,
          uint32_t count, const VkWriteDescriptorSet* writes) {
  auto& command = buffer.make<cmd::PushDescriptorSet>(point, layout, set, count, writes);
  if (const auto* steps = buffer.device.services.find<TableSteps>()) {
    steps->extendPush(buffer, command);
  }
  buffer.record(command);
}

void pushWithTemplate(CommandBuffer& buffer, VkDescriptorUpdateTemplate handle,
                      VkPipelineLayout layout, uint32_t set, const void* data) {
  const auto known = buffer.device.objects.find<UpdateTemplate>(handle);
  const std::vector writes = writesOf(buffer.arena, *known, data);
  if (writes.empty()) return;
  push(buffer, known->bindPoint, layout, set, static_cast<uint32_t>(writes.size()), writes.data());
}

// VK_SHADER_STAGE_ALL names stages that the device may lack.
template <class T, class... Parameters>
void recordAtBindPoints(CommandBuffer& buffer, VkShaderStageFlags stages,
                        Parameters... parameters) {
  constexpr VkFlags kRays = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                            VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                            VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
  auto recordIf = [&](bool isNamed, VkPipelineBindPoint point) {
    if (!isNamed) return;
    if constexpr (std::is_same_v<T, cmd::PushDescriptorSet>) {
      push(buffer, point, parameters...);
    } else {
      buffer.record<T>(point, parameters...);
    }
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
  recordCommands(device,
                 {{cmd::BindDescriptorSets::kId, cmd::PushConstants::kId,
                   cmd::BindDescriptorBuffersEXT::kId, cmd::SetDescriptorBufferOffsetsEXT::kId,
                   cmd::BindDescriptorBufferEmbeddedSamplersEXT::kId}});
  hook<&DeviceDispatch::CmdSetDescriptorBufferOffsets2EXT, setOffsets2>(device);
  hook<&DeviceDispatch::CmdBindDescriptorBufferEmbeddedSamplers2EXT, bindSamplers2>(device);
  hook<&DeviceDispatch::CreateDescriptorUpdateTemplate, createTemplate>(device);
  hookDestruction<&DeviceDispatch::DestroyDescriptorUpdateTemplate, UpdateTemplate>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSetWithTemplate, pushWithTemplate>(device);
  hook<&DeviceDispatch::CmdBindDescriptorSets2, bindSets2>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSet, push>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSet2, pushSet2>(device);
  hook<&DeviceDispatch::CmdPushDescriptorSetWithTemplate2, pushWithTemplate2>(device);
  hook<&DeviceDispatch::CmdPushConstants2, pushConstants2>(device);
}

}  // namespace underpass::layer
