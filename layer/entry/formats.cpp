// Hands the queries about a format to the feature that supplies it.

#include "common/vk/chain.h"
#include "layer/core/supplied_formats.h"
#include "layer/entry/entry.h"

namespace underpass::layer {
namespace {

using Table = InstanceDispatch;

// Null if the format is the driver's matter.
const SuppliedFormats* supplierOf(Instance& instance, VkPhysicalDevice gpu, VkFormat format) {
  const Offer& offer = instance.offer(gpu);
  for (const Description& it : catalogue()) {
    const SuppliedFormats* formats = implementationOf(it).formats;
    if (formats && offer.emulates(it.name) && formats->has(offer, format) &&
        instance.formatPromises.make(gpu, it)) {
      return formats;
    }
  }
  return nullptr;
}

void describe(Instance& instance, VkPhysicalDevice gpu, VkFormat format,
              const SuppliedFormats::FormatQuery& driver, VkFormatProperties2& answer) {
  const SuppliedFormats* supplier = supplierOf(instance, gpu, format);
  if (!supplier) return driver(format, answer);
  supplier->describe(driver, format, answer);
}

void getFormat(Instance& instance, VkPhysicalDevice gpu, VkFormat format,
               VkFormatProperties* answer) {
  auto driver = [&](VkFormat asked, VkFormatProperties2& out) {
    instance.driver.GetPhysicalDeviceFormatProperties(gpu, asked, &out.formatProperties);
  };
  VkFormatProperties2 outer{kStructureType<VkFormatProperties2>};
  describe(instance, gpu, format, driver, outer);
  *answer = outer.formatProperties;
}

template <auto Next>
void getFormat2(Instance& instance, VkPhysicalDevice gpu, VkFormat format,
                VkFormatProperties2* answer) {
  auto driver = [&](VkFormat asked, VkFormatProperties2& out) {
    (instance.driver.*Next)(gpu, asked, &out);
  };
  describe(instance, gpu, format, driver, *answer);
}

VkResult describeImage(Instance& instance, VkPhysicalDevice gpu,
                       const VkPhysicalDeviceImageFormatInfo2& info,
                       const SuppliedFormats::ImageQuery& driver,
                       VkImageFormatProperties2& answer) {
  const SuppliedFormats* supplier = supplierOf(instance, gpu, info.format);
  if (!supplier) return driver(info, answer);
  const VkResult result = supplier->describeImage(driver, instance.log, info, answer);
  if (result != VK_SUCCESS) answer.imageFormatProperties = {};
  return result;
}

VkResult getImage(Instance& instance, VkPhysicalDevice gpu, VkFormat format, VkImageType type,
                  VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                  VkImageFormatProperties* answer) {
  auto driver = [&](const VkPhysicalDeviceImageFormatInfo2& it, VkImageFormatProperties2& out) {
    return instance.driver.GetPhysicalDeviceImageFormatProperties(
        gpu, it.format, it.type, it.tiling, it.usage, it.flags, &out.imageFormatProperties);
  };
  const VkPhysicalDeviceImageFormatInfo2 info{kStructureType<VkPhysicalDeviceImageFormatInfo2>,
                                              nullptr,
                                              format,
                                              type,
                                              tiling,
                                              usage,
                                              flags};
  VkImageFormatProperties2 outer{kStructureType<VkImageFormatProperties2>};
  const VkResult result = describeImage(instance, gpu, info, driver, outer);
  *answer = outer.imageFormatProperties;
  return result;
}

template <auto Next>
VkResult getImage2(Instance& instance, VkPhysicalDevice gpu,
                   const VkPhysicalDeviceImageFormatInfo2* info, VkImageFormatProperties2* answer) {
  auto driver = [&](const VkPhysicalDeviceImageFormatInfo2& it, VkImageFormatProperties2& out) {
    return (instance.driver.*Next)(gpu, &it, &out);
  };
  return describeImage(instance, gpu, *info, driver, *answer);
}

// No supplied format is sparse.
void getSparse(Instance& instance, VkPhysicalDevice gpu, VkFormat format, VkImageType type,
               VkSampleCountFlagBits samples, VkImageUsageFlags usage, VkImageTiling tiling,
               uint32_t* count, VkSparseImageFormatProperties* answers) {
  if (supplierOf(instance, gpu, format)) {
    *count = 0;
    return;
  }
  instance.driver.GetPhysicalDeviceSparseImageFormatProperties(gpu, format, type, samples, usage,
                                                               tiling, count, answers);
}

template <auto Next>
void getSparse2(Instance& instance, VkPhysicalDevice gpu,
                const VkPhysicalDeviceSparseImageFormatInfo2* info, uint32_t* count,
                VkSparseImageFormatProperties2* answers) {
  if (supplierOf(instance, gpu, info->format)) {
    *count = 0;
    return;
  }
  (instance.driver.*Next)(gpu, info, count, answers);
}

}  // namespace

std::span<const InstanceHook> formatHooks() {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define QUERY(name, function) UNDERPASS_HOOK(vk##name, function<&Table::name>)
  static const InstanceHook hooks[] = {
      UNDERPASS_HOOK(vkGetPhysicalDeviceFormatProperties, getFormat),
      QUERY(GetPhysicalDeviceFormatProperties2, getFormat2),
      QUERY(GetPhysicalDeviceFormatProperties2KHR, getFormat2),
      UNDERPASS_HOOK(vkGetPhysicalDeviceImageFormatProperties, getImage),
      QUERY(GetPhysicalDeviceImageFormatProperties2, getImage2),
      QUERY(GetPhysicalDeviceImageFormatProperties2KHR, getImage2),
      UNDERPASS_HOOK(vkGetPhysicalDeviceSparseImageFormatProperties, getSparse),
      QUERY(GetPhysicalDeviceSparseImageFormatProperties2, getSparse2),
      QUERY(GetPhysicalDeviceSparseImageFormatProperties2KHR, getSparse2),
  };
  return hooks;
}

}  // namespace underpass::layer
