// Kernels use the application's own descriptor sets, bound at the compute bind point.

#include "layer/stages/record/command.h"
#include "layer/stages/stages.h"

namespace underpass::layer::stages {
namespace {

struct DescriptorLimit {
  const char* name;
  uint32_t VkPhysicalDeviceLimits::*most;
  std::array<VkDescriptorType, 3> types;
};

constexpr VkDescriptorType kNoType = VK_DESCRIPTOR_TYPE_MAX_ENUM;
constexpr DescriptorLimit kLimits[] = {
    {"maxPerStageDescriptorSamplers",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorSamplers,
     {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, kNoType}},
    {"maxPerStageDescriptorUniformBuffers",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorUniformBuffers,
     {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, kNoType}},
    {"maxPerStageDescriptorStorageBuffers",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorStorageBuffers,
     {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, kNoType}},
    {"maxPerStageDescriptorSampledImages",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorSampledImages,
     {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
      VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}},
    {"maxPerStageDescriptorStorageImages",
     &VkPhysicalDeviceLimits::maxPerStageDescriptorStorageImages,
     {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, kNoType}}};

class WidenedSetLayout {
 public:
  explicit WidenedSetLayout(const VkDescriptorSetLayoutCreateInfo& original)
      : info_(original), bindings_(original.pBindings, original.pBindings + original.bindingCount) {
    for (VkDescriptorSetLayoutBinding& binding : bindings_) {
      if (binding.stageFlags & kStagesBeforeRasterizer) {
        binding.stageFlags |= VK_SHADER_STAGE_COMPUTE_BIT;
      }
    }
    info_.pBindings = bindings_.data();
  }

  const VkDescriptorSetLayoutCreateInfo& info() const { return info_; }

  SetLayout summary() const {
    SetLayout layout;
    for (const VkDescriptorSetLayoutBinding& binding : bindings_) {
      const VkDescriptorType type = binding.descriptorType;
      if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
        layout.dynamicOffsets += binding.descriptorCount;
      }
      layout.signature += mixKey(mixKey(mixKey(0, binding.binding), type), binding.descriptorCount);
      // Sets that are updated after binding have far higher limits.
      if (!(binding.stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) ||
          (info_.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT)) {
        continue;
      }
      for (size_t i = 0; i < layout.inCompute.size(); ++i) {
        if (std::ranges::count(kLimits[i].types, type))
          layout.inCompute[i] += binding.descriptorCount;
      }
    }
    return layout;
  }

 private:
  VkDescriptorSetLayoutCreateInfo info_;
  std::vector<VkDescriptorSetLayoutBinding> bindings_;
};

VkResult createSetLayout(Stages& stages, VkDevice handle,
                         const VkDescriptorSetLayoutCreateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* layout) {
  const WidenedSetLayout widened(*info);
  require(stages.driver.CreateDescriptorSetLayout(handle, &widened.info(), allocator, layout));
  stages.setLayouts.add(*layout, std::make_shared<SetLayout>(widened.summary()));
  stages.device.recipes.noteObject(recipe::handleBits(*layout), &widened.info());
  return VK_SUCCESS;
}

void getSupport(Stages& stages, VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                VkDescriptorSetLayoutSupport* support) {
  stages.driver.GetDescriptorSetLayoutSupport(handle, &WidenedSetLayout(*info).info(), support);
}

// It is made now, while the set layouts are sure to be alive.
void addKernelLayout(Stages& stages, const VkPipelineLayoutCreateInfo& info,
                     PipelineLayout& layout) {
  std::vector<VkDescriptorSetLayout> sets(info.pSetLayouts, info.pSetLayouts + info.setLayoutCount);
  for (VkDescriptorSetLayout& set : sets) {
    const std::shared_ptr<const SetLayout> known = stages.setLayouts.find(set);
    layout.sets.push_back(known ? *known : SetLayout{});
    if (set == VK_NULL_HANDLE) set = stages.kernels.emptySetLayout();
  }
  const VkPhysicalDeviceLimits& limits = stages.device.capabilities.driver().properties.limits;
  for (size_t i = 0; i < std::size(kLimits); ++i) {
    uint64_t total = 0;
    for (const SetLayout& set : layout.sets) total += set.inCompute[i];
    if (total > limits.*kLimits[i].most) layout.exceededLimit = kLimits[i].name;
  }
  if (layout.exceededLimit) return;
  layout.ofKernels = stages.kernels.makeLayout(sets, layout.forKernels);
}

VkResult createLayout(Stages& stages, VkDevice handle, const VkPipelineLayoutCreateInfo* info,
                      const VkAllocationCallbacks*, VkPipelineLayout* created) {
  auto layout = std::make_shared<PipelineLayout>();
  addKernelLayout(stages, *info, *layout);
  require(stages.driver.CreatePipelineLayout(handle, info, nullptr, created));
  layout->own = Cleanup([&stages, handle, own = *created] {
    stages.driver.DestroyPipelineLayout(handle, own, nullptr);
  });
  stages.pipelineLayouts.add(*created, std::move(layout));
  return VK_SUCCESS;
}

void destroyLayout(Stages& stages, VkDevice, VkPipelineLayout layout,
                   const VkAllocationCallbacks*) {
  stages.pipelineLayouts.remove(layout);
}

VkResult createTemplate(Stages& stages, VkDevice handle,
                        const VkDescriptorUpdateTemplateCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  require(stages.driver.CreateDescriptorUpdateTemplate(handle, info, allocator, made));
  if (info->templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET) return VK_SUCCESS;
  const VkDescriptorUpdateTemplateEntry* entries = info->pDescriptorUpdateEntries;
  stages.pushTemplates.add(
      *made, std::make_shared<PushTemplate>(PushTemplate{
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
  table.GetDescriptorSetLayoutSupport = Below<getSupport>::call;
  table.DestroyDescriptorSetLayout =
      Below<destroyObject<&Stages::setLayouts, &Table::DestroyDescriptorSetLayout,
                          VkDescriptorSetLayout>>::call;
  table.CreatePipelineLayout = Below<createLayout>::call;
  table.DestroyPipelineLayout = Below<destroyLayout>::call;
  table.CreateDescriptorUpdateTemplate = Below<createTemplate>::call;
  table.DestroyDescriptorUpdateTemplate =
      Below<destroyObject<&Stages::pushTemplates, &Table::DestroyDescriptorUpdateTemplate,
                          VkDescriptorUpdateTemplate>>::call;
}

}  // namespace underpass::layer::stages
