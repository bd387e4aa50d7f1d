// Checks the creation of buffers, images, samplers and query pools.

#include <algorithm>

#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {
namespace {

VkResult createBuffer(VkDevice handle, const VkBufferCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  const Uses uses(handle, "vkCreateBuffer");
  uses.chain(info->pNext);
  const auto* wider = findInChain<VkBufferUsageFlags2CreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
  const VkFlags usage = wider ? static_cast<VkFlags>(wider->usage) : info->usage;
  uses.flags("VkBufferUsageFlagBits", usage);
  uses.feature("bufferDeviceAddress", usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  uses.feature("sparseBinding", info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT);
  constexpr VkFlags kOfScratch =
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
  if ((usage & (kOfScratch | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT)) == kOfScratch) {
    record([&](Journal& journal) { journal.scratchBytes += info->size; });
  }
  const VkResult result =
      UNDERPASS_NEXT(uses.device, vkCreateBuffer)(handle, info, allocator, buffer);
  const std::lock_guard lock(uses.device.mutex);
  if (result == VK_SUCCESS && uses.device.lax.buffers)
    uses.device.bufferSizes[*buffer] = info->size;
  return result;
}

void createImage(const Uses& uses, const VkImageCreateInfo* info, auto...) {
  constexpr const char* kSizeLimits[] = {"maxImageDimension1D", "maxImageDimension2D",
                                         "maxImageDimension3D"};
  uses.chain(info->pNext);
  uses.value("VkFormat", info->format);
  if (const auto* list = findInChain<VkImageFormatListCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO)) {
    for (const VkFormat format : std::span(list->pViewFormats, list->viewFormatCount)) {
      uses.value("VkFormat", format);
    }
  }
  const auto [width, height, depth] = info->extent;
  uses.limit(kSizeLimits[info->imageType], std::max({width, height, depth}));
  uses.limit("maxImageArrayLayers", info->arrayLayers);
  uses.feature("sparseBinding", info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT);
  uses.feature("shaderStorageImageMultisample",
               (info->usage & VK_IMAGE_USAGE_STORAGE_BIT) && info->samples > 1);
}

void createView(const Uses& uses, const VkImageViewCreateInfo* info, auto...) {
  uses.chain(info->pNext);
  uses.value("VkFormat", info->format);
}

void createSampler(const Uses& uses, const VkSamplerCreateInfo* info, auto...) {
  uses.chain(info->pNext);
  const auto* reduction = findInChain<VkSamplerReductionModeCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO);
  uses.feature("samplerFilterMinmax", reduction && reduction->reductionMode);
  const auto* border = findInChain<VkSamplerCustomBorderColorCreateInfoEXT>(
      info->pNext, VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT);
  uses.feature("customBorderColorWithoutFormat", border && !border->format);
  if (border) uses.value("VkFormat", border->format);
}

void createQueries(const Uses& uses, const VkQueryPoolCreateInfo* info, auto...) {
  uses.value("VkQueryType", info->queryType);
  uses.feature("pipelineStatisticsQuery", info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS);
}

}  // namespace

std::span<const Hook> resourceHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkCreateBuffer, createBuffer),
      UNDERPASS_INSPECT(vkCreateImage, createImage),
      UNDERPASS_INSPECT(vkCreateImageView, createView),
      UNDERPASS_INSPECT(vkCreateSampler, createSampler),
      UNDERPASS_INSPECT(vkCreateQueryPool, createQueries),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
