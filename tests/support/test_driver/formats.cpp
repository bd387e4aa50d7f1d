// Gives a lacking format no features.

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

bool lacks(VkPhysicalDevice gpu, VkFormat format) {
  return !instanceOf(gpu).played.lackingName("VkFormat", format).empty();
}

VKAPI_ATTR VkResult VKAPI_CALL getImageProperties(VkPhysicalDevice gpu, VkFormat format,
                                                  VkImageType type, VkImageTiling tiling,
                                                  VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                  VkImageFormatProperties* properties) {
  if (lacks(gpu, format)) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const auto next = UNDERPASS_NEXT(instanceOf(gpu), vkGetPhysicalDeviceImageFormatProperties);
  return next(gpu, format, type, tiling, usage, flags, properties);
}

// The real driver is asked about no format at all, and so clears every structure in the chain.
#define UNDERPASS_FORMAT_QUERY(command)                                             \
  UNDERPASS_HOOK(command, [](VkPhysicalDevice gpu, VkFormat format, auto* answer) { \
    const VkFormat asked = lacks(gpu, format) ? VK_FORMAT_UNDEFINED : format;       \
    UNDERPASS_NEXT(instanceOf(gpu), command)(gpu, asked, answer);                   \
  })

#define UNDERPASS_IMAGE_QUERY(command)                                               \
  UNDERPASS_HOOK(command, [](VkPhysicalDevice gpu, const auto* info, auto* answer) { \
    if (lacks(gpu, info->format)) return VK_ERROR_FORMAT_NOT_SUPPORTED;              \
    return UNDERPASS_NEXT(instanceOf(gpu), command)(gpu, info, answer);              \
  })

}  // namespace

std::span<const Hook> formatHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_FORMAT_QUERY(vkGetPhysicalDeviceFormatProperties),
      UNDERPASS_FORMAT_QUERY(vkGetPhysicalDeviceFormatProperties2),
      UNDERPASS_FORMAT_QUERY(vkGetPhysicalDeviceFormatProperties2KHR),
      UNDERPASS_HOOK(vkGetPhysicalDeviceImageFormatProperties, getImageProperties),
      UNDERPASS_IMAGE_QUERY(vkGetPhysicalDeviceImageFormatProperties2),
      UNDERPASS_IMAGE_QUERY(vkGetPhysicalDeviceImageFormatProperties2KHR),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
