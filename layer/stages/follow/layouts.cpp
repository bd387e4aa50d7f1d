// Layouts and update templates. The driver gets them as they are.

#include "layer/stages/descriptors/set_layout.h"
#include "layer/stages/stages.h"

namespace underpass::layer::stages {
namespace {

VkResult createSetLayout(Stages& stages, VkDevice handle,
                         const VkDescriptorSetLayoutCreateInfo* info, const VkAllocationCallbacks*,
                         VkDescriptorSetLayout* created) {
  require(stages.driver.CreateDescriptorSetLayout(handle, info, nullptr, created));
  auto layout = std::make_shared<SetLayout>(
      *created, stages.destroyer(stages.driver.DestroyDescriptorSetLayout, *created), *info);
  if (layout->hasBindingFlags()) stages.mayHaveLastingSets = true;
  stages.setLayouts.add(*created, std::move(layout));
  return VK_SUCCESS;
}

VkResult createLayout(Stages& stages, VkDevice handle, const VkPipelineLayoutCreateInfo* info,
                      const VkAllocationCallbacks*, VkPipelineLayout* created) {
  auto layout = std::make_shared<PipelineLayout>();
  for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount)) {
    layout->sets.push_back(stages.setLayouts.find(set));
    layout->holds.push_back(stages.device.lifetimes.hold(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
                                                         recipe::handleBits(set)));
  }
  require(stages.driver.CreatePipelineLayout(handle, info, nullptr, created));
  layout->own = stages.destroyer(stages.driver.DestroyPipelineLayout, *created);
  stages.pipelineLayouts.add(*created, std::move(layout));
  return VK_SUCCESS;
}

template <auto Table, class Layout>
void forget(Stages& stages, VkDevice, Layout layout, const VkAllocationCallbacks*) {
  (stages.*Table).remove(layout);
}

VkResult createTemplate(Stages& stages, VkDevice handle,
                        const VkDescriptorUpdateTemplateCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  require(stages.driver.CreateDescriptorUpdateTemplate(handle, info, allocator, made));
  const VkDescriptorUpdateTemplateEntry* entries = info->pDescriptorUpdateEntries;
  stages.updateTemplates.add(
      *made, std::make_shared<UpdateTemplate>(UpdateTemplate{
                 info->pipelineBindPoint, {entries, entries + info->descriptorUpdateEntryCount}}));
  return VK_SUCCESS;
}

}  // namespace

Descriptors descriptorsOf(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return Descriptors::TexelBuffers;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return Descriptors::Buffers;
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM: return Descriptors::Images;
    default: return Descriptors::Chained;
  }
}

void followLayouts(DeviceDispatch& table) {
  using Table = DeviceDispatch;
  table.CreateDescriptorSetLayout = Below<createSetLayout>::call;
  table.DestroyDescriptorSetLayout =
      Below<forget<&Stages::setLayouts, VkDescriptorSetLayout>>::call;
  table.CreatePipelineLayout = Below<createLayout>::call;
  table.DestroyPipelineLayout = Below<forget<&Stages::pipelineLayouts, VkPipelineLayout>>::call;
  table.CreateDescriptorUpdateTemplate = Below<createTemplate>::call;
  table.DestroyDescriptorUpdateTemplate =
      Below<destroyObject<&Stages::updateTemplates, &Table::DestroyDescriptorUpdateTemplate,
                          VkDescriptorUpdateTemplate>>::call;
}

}  // namespace underpass::layer::stages
