#include <cstdio>

#include "layer/hooks/hook.h"
#include "layer/identity.h"
#include "layer/vulkan/enumerate.h"

namespace underpass::layer {
namespace {

template <class Answer, auto Next>
void query(Instance& instance, VkPhysicalDevice physicalDevice, Answer* answer) {
  (instance.next.*Next)(physicalDevice, answer);
  instance.capabilities(physicalDevice).advertise(*answer);
}

template <class Family, auto Next>
void listFamilies(Instance& instance, VkPhysicalDevice physicalDevice, uint32_t* count,
                  Family* out) {
  (instance.next.*Next)(physicalDevice, count, out);
  for (uint32_t i = 0; out && i < *count; ++i) {
    if constexpr (std::is_same_v<Family, VkQueueFamilyProperties>) {
      instance.capabilities(physicalDevice).advertise(out[i]);
    } else {
      instance.capabilities(physicalDevice).advertise(out[i].queueFamilyProperties);
    }
  }
}

VkResult enumerateExtensions(Instance& instance, VkPhysicalDevice physicalDevice, const char* layer,
                             uint32_t* count, VkExtensionProperties* out) {
  const Capabilities& capabilities = instance.capabilities(physicalDevice);
  if (!layer || !*layer) return handOut(capabilities.extensions(), count, out);
  if (layer == std::string_view(kLayerName))
    return handOut(capabilities.ownExtensions(), count, out);
  return instance.next.EnumerateDeviceExtensionProperties(physicalDevice, layer, count, out);
}

template <auto Next>
VkResult listTools(Instance& instance, VkPhysicalDevice physicalDevice, uint32_t* count,
                   VkPhysicalDeviceToolProperties* out) {
  const auto next = instance.next.*Next;
  if (!out) {
    const VkResult result = next(physicalDevice, count, nullptr);
    ++*count;
    return result;
  }
  if (*count == 0) return VK_INCOMPLETE;
  out->purposes = VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT | VK_TOOL_PURPOSE_ADDITIONAL_FEATURES_BIT;
  std::snprintf(out->name, sizeof out->name, "%s", kProductName);
  std::snprintf(out->version, sizeof out->version, "%s", UNDERPASS_VERSION);
  std::snprintf(out->description, sizeof out->description, "%s",
                instance.capabilities(physicalDevice).describe().c_str());
  std::snprintf(out->layer, sizeof out->layer, "%s", kLayerName);

  uint32_t others = 0;
  VkResult result = next(physicalDevice, &others, nullptr);
  const bool allFit = others < *count;
  others = std::min(others, *count - 1);
  if (result == VK_SUCCESS && others > 0) result = next(physicalDevice, &others, out + 1);
  *count = others + 1;
  return result == VK_SUCCESS && !allFit ? VK_INCOMPLETE : result;
}

using Table = InstanceDispatch;
constexpr auto getFeatures = query<VkPhysicalDeviceFeatures, &Table::GetPhysicalDeviceFeatures>;
constexpr auto getFeatures2 = query<VkPhysicalDeviceFeatures2, &Table::GetPhysicalDeviceFeatures2>;
constexpr auto getFeatures2KHR =
    query<VkPhysicalDeviceFeatures2, &Table::GetPhysicalDeviceFeatures2KHR>;
constexpr auto getProperties =
    query<VkPhysicalDeviceProperties, &Table::GetPhysicalDeviceProperties>;
constexpr auto getProperties2 =
    query<VkPhysicalDeviceProperties2, &Table::GetPhysicalDeviceProperties2>;
constexpr auto getProperties2KHR =
    query<VkPhysicalDeviceProperties2, &Table::GetPhysicalDeviceProperties2KHR>;
constexpr auto getFamilies =
    listFamilies<VkQueueFamilyProperties, &Table::GetPhysicalDeviceQueueFamilyProperties>;
constexpr auto getFamilies2 =
    listFamilies<VkQueueFamilyProperties2, &Table::GetPhysicalDeviceQueueFamilyProperties2>;
constexpr auto getFamilies2KHR =
    listFamilies<VkQueueFamilyProperties2, &Table::GetPhysicalDeviceQueueFamilyProperties2KHR>;
constexpr auto getTools = listTools<&Table::GetPhysicalDeviceToolProperties>;
constexpr auto getToolsEXT = listTools<&Table::GetPhysicalDeviceToolPropertiesEXT>;

}  // namespace

std::span<const Hook> physicalDeviceHooks() {
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures, getFeatures)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures2, getFeatures2)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures2KHR, getFeatures2KHR)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceProperties, getProperties)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceProperties2, getProperties2)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceProperties2KHR, getProperties2KHR)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceQueueFamilyProperties, getFamilies)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2, getFamilies2)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2KHR, getFamilies2KHR)},
      {UNDERPASS_HOOK(vkEnumerateDeviceExtensionProperties, enumerateExtensions)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceToolProperties, getTools)},
      {UNDERPASS_HOOK(vkGetPhysicalDeviceToolPropertiesEXT, getToolsEXT)},
  };
  return hooks;
}

}  // namespace underpass::layer
