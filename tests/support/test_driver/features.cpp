// Hides features, limits and extensions, and refuses a device that asks for them.

#include <algorithm>

#include "tests/support/test_driver/divisors.h"
#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

VKAPI_ATTR void VKAPI_CALL getFeatures(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures* features) {
  const Instance& instance = instanceOf(gpu);
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  UNDERPASS_NEXT(instance, vkGetPhysicalDeviceFeatures)(gpu, &all.features);
  instance.played.narrow(all);
  *features = all.features;
}

VKAPI_ATTR void VKAPI_CALL getProperties(VkPhysicalDevice gpu,
                                         VkPhysicalDeviceProperties* properties) {
  const Instance& instance = instanceOf(gpu);
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  UNDERPASS_NEXT(instance, vkGetPhysicalDeviceProperties)(gpu, &all.properties);
  instance.played.narrow(all);
  *properties = all.properties;
}

#define UNDERPASS_FEATURES(command)                                \
  UNDERPASS_HOOK(command, [](VkPhysicalDevice gpu, auto* answer) { \
    const Instance& instance = instanceOf(gpu);                    \
    UNDERPASS_NEXT(instance, command)(gpu, answer);                \
    instance.played.narrow(*answer);                               \
  })

void getProperties2(const Played& played, PFN_vkGetPhysicalDeviceProperties2 next,
                    VkPhysicalDevice gpu, VkPhysicalDeviceProperties2& properties) {
  auto* divisors = findInChain<VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT>(
      &properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT);
  const uint32_t before = divisors ? divisors->maxVertexAttribDivisor : 0;
  next(gpu, &properties);
  fillDivisorProperties(played, next, gpu, properties);
  played.narrow(properties);
  // A driver skips the structure of an extension that it lacks.
  if (divisors && played.lacks(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME)) {
    divisors->maxVertexAttribDivisor = before;
  }
}

#define UNDERPASS_PROPERTIES(command)                                                 \
  UNDERPASS_HOOK(command, [](VkPhysicalDevice gpu, auto* answer) {                    \
    const Instance& instance = instanceOf(gpu);                                       \
    getProperties2(instance.played, UNDERPASS_NEXT(instance, command), gpu, *answer); \
  })

VKAPI_ATTR VkResult VKAPI_CALL enumerateExtensions(VkPhysicalDevice gpu, const char* layer,
                                                   uint32_t* count, VkExtensionProperties* out) {
  const Instance& instance = instanceOf(gpu);
  const auto next = UNDERPASS_NEXT(instance, vkEnumerateDeviceExtensionProperties);
  if (layer) return next(gpu, layer, count, out);
  if (failsNow("vkEnumerateDeviceExtensionProperties")) return kInjectedError;

  uint32_t total = 0;
  next(gpu, nullptr, &total, nullptr);
  std::vector<VkExtensionProperties> all(total);
  if (const VkResult result = next(gpu, nullptr, &total, all.data())) return result;
  all.resize(total);
  renameDivisorExtension(instance.played, all);
  std::erase_if(all, [&](const VkExtensionProperties& one) {
    return !instance.played.offersExtension(one.extensionName);
  });
  if (instance.played.plays(kFutureExtension)) {
    all.push_back({.specVersion = 1});
    std::ranges::copy(kFutureExtensionName, all.back().extensionName);
  }
  *count = out ? std::min<size_t>(*count, all.size()) : all.size();
  if (out) std::copy_n(all.begin(), *count, out);
  return *count < all.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

ReceivedDevice describe(const VkDeviceCreateInfo& info) {
  ReceivedDevice device;
  if (info.pEnabledFeatures) device.features = *info.pEnabledFeatures;
  if (const auto* chained = findInChain<VkPhysicalDeviceFeatures2>(
          info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
    device.features = chained->features;
  }
  device.demote = std::ranges::count(enabledFeatures(info), "shaderDemoteToHelperInvocation",
                                     &EnabledFeature::name);
  device.extensions.assign(info.ppEnabledExtensionNames,
                           info.ppEnabledExtensionNames + info.enabledExtensionCount);
  for (auto* node = static_cast<const VkBaseInStructure*>(info.pNext); node; node = node->pNext) {
    device.chain.push_back(node->sType);
  }
  return device;
}

}  // namespace

bool acceptDevice(const Played& played, const VkDeviceCreateInfo& info) {
  const ReceivedDevice device = describe(info);
  record([&](Journal& to) { to.devices.push_back(device); });

  std::set<std::string_view> lacking;
  for (const auto& [name, structure] : enabledFeatures(info)) {
    lacking.insert(played.lacks(name) ? name : played.lackingName("VkStructureType", structure));
  }
  lacking.erase("");
  for (const std::string& name : device.extensions) {
    if (!played.offersExtension(name)) lacking.insert(name);
  }
  for (const std::string_view name : lacking) reportViolation("vkCreateDevice", name);
  return lacking.empty();
}

Limits limitsOf(VkPhysicalDevice gpu, const VkDeviceCreateInfo& info) {
  const Instance& instance = instanceOf(gpu);
  VkPhysicalDeviceProperties properties;
  getProperties(gpu, &properties);
  Limits limits = instance.played.limits(properties);

  constexpr uint32_t kSpirvByVulkan[] = {0, 3, 5, 6};
  const uint32_t vulkan =
      VK_API_VERSION_MINOR(std::min(instance.apiVersion, properties.apiVersion));
  const bool extended = std::ranges::count(describe(info).extensions, "VK_KHR_spirv_1_4");
  limits[kSpirvMinorVersion] = std::max(kSpirvByVulkan[std::min(vulkan, 3u)], extended ? 4u : 0u);
  return limits;
}

std::span<const Hook> queryHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures, getFeatures),
      UNDERPASS_FEATURES(vkGetPhysicalDeviceFeatures2),
      UNDERPASS_FEATURES(vkGetPhysicalDeviceFeatures2KHR),
      UNDERPASS_HOOK(vkGetPhysicalDeviceProperties, getProperties),
      UNDERPASS_PROPERTIES(vkGetPhysicalDeviceProperties2),
      UNDERPASS_PROPERTIES(vkGetPhysicalDeviceProperties2KHR),
      UNDERPASS_HOOK(vkEnumerateDeviceExtensionProperties, enumerateExtensions),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
