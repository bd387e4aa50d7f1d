// Checks descriptor set layouts and pipeline layouts.

#include <algorithm>

#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {
namespace {

// How the names of its limits end, and the types that count towards them.
struct Kind {
  const char* name;
  uint32_t types;
};

constexpr uint32_t bitsOf(auto... types) { return ((1u << types) | ...); }

constexpr Kind kKinds[] = {
    {"Samplers", bitsOf(VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)},
    {"UniformBuffers",
     bitsOf(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC)},
    {"UniformBuffersDynamic", bitsOf(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC)},
    {"StorageBuffers",
     bitsOf(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)},
    {"StorageBuffersDynamic", bitsOf(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)},
    {"SampledImages",
     bitsOf(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
            VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER)},
    {"StorageImages",
     bitsOf(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)},
    {"InputAttachments", bitsOf(VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)},
};

const char* updateAfterBindFeature(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return "descriptorBindingUniformBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return "descriptorBindingStorageBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return "descriptorBindingStorageImageUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
      return "descriptorBindingUniformTexelBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return "descriptorBindingStorageTexelBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
      return "descriptorBindingInlineUniformBlockUpdateAfterBind";
    default: return "descriptorBindingSampledImageUpdateAfterBind";
  }
}

void useBindingFlags(const Uses& uses, VkDescriptorType type, VkDescriptorBindingFlags flags) {
  uses.feature(updateAfterBindFeature(type), flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT);
  uses.feature("descriptorBindingUpdateUnusedWhilePending",
               flags & VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT);
  uses.feature("descriptorBindingPartiallyBound",
               flags & VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  uses.feature("descriptorBindingVariableDescriptorCount",
               flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT);
}

VKAPI_ATTR VkResult VKAPI_CALL createSetLayout(VkDevice handle,
                                               const VkDescriptorSetLayoutCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkDescriptorSetLayout* layout) {
  const Uses uses(handle, "vkCreateDescriptorSetLayout");
  uses.chain(info->pNext);
  uses.flags("VkDescriptorSetLayoutCreateFlagBits", info->flags);
  const auto* flags = findInChain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  for (uint32_t i = 0; i < info->bindingCount; ++i) {
    const VkDescriptorType type = info->pBindings[i].descriptorType;
    uses.value("VkDescriptorType", type);
    if (flags && flags->bindingCount) useBindingFlags(uses, type, flags->pBindingFlags[i]);
  }
  const auto next = UNDERPASS_NEXT(uses.device, vkCreateDescriptorSetLayout);
  if (const VkResult result = next(handle, info, allocator, layout)) return result;
  const std::lock_guard lock(uses.device.mutex);
  uses.device.setLayouts[*layout] = {info->flags,
                                     {info->pBindings, info->pBindings + info->bindingCount}};
  return VK_SUCCESS;
}

// `infix` tells the limits for all sets from those for the sets that are not updated after binding.
void useDescriptors(const Uses& uses, std::span<const VkDescriptorSetLayoutBinding> bindings,
                    const std::string& infix) {
  const auto count = [&](const Kind& kind, VkShaderStageFlags stages) {
    uint64_t sum = 0;
    for (const VkDescriptorSetLayoutBinding& one : bindings) {
      const bool counts = one.descriptorType < 32 && (kind.types & bitsOf(one.descriptorType));
      if (counts && (one.stageFlags & stages)) sum += one.descriptorCount;
    }
    return sum;
  };
  for (const Kind& kind : kKinds) {
    uint64_t most = 0;
    for (VkFlags stage = 1; stage <= VK_SHADER_STAGE_COMPUTE_BIT; stage <<= 1) {
      most = std::max(most, count(kind, stage));
    }
    uses.limit("maxPerStageDescriptor" + infix + kind.name, most);
    uses.limit("maxDescriptorSet" + infix + kind.name, count(kind, VK_SHADER_STAGE_ALL));
  }
}

void createLayout(const Uses& uses, const VkPipelineLayoutCreateInfo* info, auto...) {
  uses.limit("maxBoundDescriptorSets", info->setLayoutCount);
  for (const auto& range : std::span(info->pPushConstantRanges, info->pushConstantRangeCount)) {
    uses.limit("maxPushConstantsSize", range.offset + range.size);
  }
  std::vector<VkDescriptorSetLayoutBinding> all;
  std::vector<VkDescriptorSetLayoutBinding> plain;
  for (VkDescriptorSetLayout handle : std::span(info->pSetLayouts, info->setLayoutCount)) {
    const std::lock_guard lock(uses.device.mutex);
    const auto& [flags, bindings] = uses.device.setLayouts[handle];
    all.insert(all.end(), bindings.begin(), bindings.end());
    if (flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) continue;
    plain.insert(plain.end(), bindings.begin(), bindings.end());
  }
  useDescriptors(uses, plain, "");
  if (all.size() > plain.size()) useDescriptors(uses, all, "UpdateAfterBind");
}

}  // namespace

std::span<const Hook> layoutHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkCreateDescriptorSetLayout, createSetLayout),
      UNDERPASS_INSPECT(vkCreatePipelineLayout, createLayout),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
