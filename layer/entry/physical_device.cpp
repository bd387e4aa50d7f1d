#include "common/identity.h"
#include "common/vk/chain.h"
#include "common/vk/enumerate.h"
#include "layer/entry/entry.h"

namespace underpass::layer {
namespace {

// The answers of Vulkan 1.0 are changed inside the newer structs.
template <class Outer, class Inner>
void advertiseIn(const Offer& offer, Inner Outer::*member, Inner& answer) {
  Outer outer{kStructureType<Outer>};
  outer.*member = answer;
  advertise(offer, &outer);
  answer = outer.*member;
}

void change(const Offer& offer, auto& answer) { advertise(offer, &answer); }
void change(const Offer& offer, VkPhysicalDeviceFeatures& answer) {
  advertiseIn(offer, &VkPhysicalDeviceFeatures2::features, answer);
}
void change(const Offer& offer, VkPhysicalDeviceProperties& answer) {
  advertiseIn(offer, &VkPhysicalDeviceProperties2::properties, answer);
}

template <auto Next>
struct Query {
  void operator()(Instance& instance, VkPhysicalDevice physicalDevice, auto* answer) const {
    (instance.driver.*Next)(physicalDevice, answer);
    change(instance.offer(physicalDevice), *answer);
  }
};

VkResult enumerateExtensions(Instance& instance, VkPhysicalDevice physicalDevice, const char* layer,
                             uint32_t* count, VkExtensionProperties* out) {
  const Offer& offer = instance.offer(physicalDevice);
  if (!layer || !*layer) return handOut(offer.extensions(), count, out);
  if (layer == std::string_view(kLayerName)) return handOut(offer.ownExtensions(), count, out);
  return instance.driver.EnumerateDeviceExtensionProperties(physicalDevice, layer, count, out);
}

template <auto Next>
VkResult listTools(Instance& instance, VkPhysicalDevice physicalDevice, uint32_t* count,
                   VkPhysicalDeviceToolProperties* out) {
  const auto next = instance.driver.*Next;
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
                instance.offer(physicalDevice).describe().c_str());
  std::snprintf(out->layer, sizeof out->layer, "%s", kLayerName);

  uint32_t others = 0;
  VkResult result = next(physicalDevice, &others, nullptr);
  const bool allFit = others < *count;
  others = std::min(others, *count - 1);
  if (result == VK_SUCCESS && others > 0) result = next(physicalDevice, &others, out + 1);
  *count = others + 1;
  return result == VK_SUCCESS && !allFit ? VK_INCOMPLETE : result;
}

}  // namespace

std::span<const InstanceHook> physicalDeviceHooks() {
#define QUERY(name) UNDERPASS_HOOK(vk##name, Query<&InstanceDispatch::name>{})
  static const InstanceHook hooks[] = {
      QUERY(GetPhysicalDeviceFeatures),
      QUERY(GetPhysicalDeviceFeatures2),
      QUERY(GetPhysicalDeviceFeatures2KHR),
      QUERY(GetPhysicalDeviceProperties),
      QUERY(GetPhysicalDeviceProperties2),
      QUERY(GetPhysicalDeviceProperties2KHR),
      UNDERPASS_HOOK(vkEnumerateDeviceExtensionProperties, enumerateExtensions),
      UNDERPASS_HOOK(vkGetPhysicalDeviceToolProperties,
                     listTools<&InstanceDispatch::GetPhysicalDeviceToolProperties>),
      UNDERPASS_HOOK(vkGetPhysicalDeviceToolPropertiesEXT,
                     listTools<&InstanceDispatch::GetPhysicalDeviceToolPropertiesEXT>),
  };
  return hooks;
}

}  // namespace underpass::layer
