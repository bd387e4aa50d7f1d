// Hides features, limits and extensions, and refuses a device that asks for them.

#include <algorithm>

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

struct CoreFeature {
  const char* name;
  bool Hidden::*hidden;
  VkBool32 VkPhysicalDeviceFeatures::*bit;
};
constexpr CoreFeature kCoreFeatures[] = {
    {"shaderClipDistance", &Hidden::clipDistance, &VkPhysicalDeviceFeatures::shaderClipDistance},
    {"shaderCullDistance", &Hidden::cullDistance, &VkPhysicalDeviceFeatures::shaderCullDistance},
    {"sampleRateShading", &Hidden::sampleRateShading, &VkPhysicalDeviceFeatures::sampleRateShading},
    {"geometryShader", &Hidden::geometry, &VkPhysicalDeviceFeatures::geometryShader},
    {"tessellationShader", &Hidden::tessellation, &VkPhysicalDeviceFeatures::tessellationShader},
    {"shaderTessellationAndGeometryPointSize", &Hidden::stagePointSize,
     &VkPhysicalDeviceFeatures::shaderTessellationAndGeometryPointSize},
    {"multiViewport", &Hidden::layerOutput, &VkPhysicalDeviceFeatures::multiViewport},
};

template <VkStructureType kType, auto kBit>
struct InChain;
template <VkStructureType kType, typename Features, VkBool32 Features::*kBit>
struct InChain<kType, kBit> {
  static VkBool32* find(const void* chain) {
    auto* features = findInChain<Features>(chain, kType);
    return features ? &(features->*kBit) : nullptr;
  }
};

// It has two bits: mostly one in its version's struct, and one in a struct of its own.
struct PromotedFeature {
  std::string_view name;  // Of the extension that goes with it, if one does.
  bool Hidden::*hidden;
  VkBool32* (*finders[2])(const void* chain);

  bool isSetIn(const void* chain) const {
    return std::ranges::any_of(finders, [&](auto find) { return find(chain) && *find(chain); });
  }
};
constexpr PromotedFeature kDemote{
    VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME,
    &Hidden::demote,
    {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
             &VkPhysicalDeviceVulkan13Features::shaderDemoteToHelperInvocation>::find,
     InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
             &VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures::
                 shaderDemoteToHelperInvocation>::find}};
constexpr PromotedFeature kPromotedFeatures[] = {
    kDemote,
    {VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME,
     &Hidden::drawParameters,
     {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
              &VkPhysicalDeviceVulkan11Features::shaderDrawParameters>::find,
      InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES,
              &VkPhysicalDeviceShaderDrawParametersFeatures::shaderDrawParameters>::find}},
    {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
     &Hidden::deviceAddresses,
     {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
              &VkPhysicalDeviceVulkan12Features::bufferDeviceAddress>::find,
      InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
              &VkPhysicalDeviceBufferDeviceAddressFeatures::bufferDeviceAddress>::find}},
    {"multiviewGeometryShader",
     &Hidden::geometry,
     {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
              &VkPhysicalDeviceVulkan11Features::multiviewGeometryShader>::find,
      InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES,
              &VkPhysicalDeviceMultiviewFeatures::multiviewGeometryShader>::find}},
    {"multiviewTessellationShader",
     &Hidden::tessellation,
     {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
              &VkPhysicalDeviceVulkan11Features::multiviewTessellationShader>::find,
      InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES,
              &VkPhysicalDeviceMultiviewFeatures::multiviewTessellationShader>::find}},
    {"the dynamic state of patches",
     &Hidden::tessellation,
     {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT,
              &VkPhysicalDeviceExtendedDynamicState2FeaturesEXT::
                  extendedDynamicState2PatchControlPoints>::find,
      InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT,
              &VkPhysicalDeviceExtendedDynamicState3FeaturesEXT::
                  extendedDynamicState3TessellationDomainOrigin>::find}},
    {VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME,
     &Hidden::layerOutput,
     {InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
              &VkPhysicalDeviceVulkan12Features::shaderOutputLayer>::find,
      InChain<VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
              &VkPhysicalDeviceVulkan12Features::shaderOutputViewportIndex>::find}},
};

void hide(const Hidden& hidden, VkPhysicalDeviceFeatures& features) {
  for (const CoreFeature& feature : kCoreFeatures) {
    if (hidden.*feature.hidden) features.*feature.bit = VK_FALSE;
  }
}

void hide(const Hidden& hidden, VkPhysicalDeviceLimits& limits) {
  if (hidden.clipDistance) limits.maxClipDistances = 0;
  if (hidden.cullDistance) limits.maxCullDistances = limits.maxCombinedClipAndCullDistances = 0;
  if (hidden.layerOutput) limits.maxViewports = 1;
  if (hidden.geometry) {
    limits.maxGeometryShaderInvocations = limits.maxGeometryInputComponents = 0;
    limits.maxGeometryOutputComponents = limits.maxGeometryOutputVertices = 0;
    limits.maxGeometryTotalOutputComponents = 0;
  }
  if (hidden.tessellation) {
    limits.maxTessellationGenerationLevel = limits.maxTessellationPatchSize = 0;
    limits.maxTessellationControlPerVertexInputComponents = 0;
    limits.maxTessellationControlPerVertexOutputComponents = 0;
    limits.maxTessellationControlPerPatchOutputComponents = 0;
    limits.maxTessellationControlTotalOutputComponents = 0;
    limits.maxTessellationEvaluationInputComponents = 0;
    limits.maxTessellationEvaluationOutputComponents = 0;
  }
  if (!hidden.varyingsAbove64) return;
  for (uint32_t* limit :
       {&limits.maxVertexOutputComponents, &limits.maxTessellationControlPerVertexInputComponents,
        &limits.maxTessellationControlPerVertexOutputComponents,
        &limits.maxTessellationEvaluationInputComponents,
        &limits.maxTessellationEvaluationOutputComponents, &limits.maxGeometryInputComponents,
        &limits.maxGeometryOutputComponents, &limits.maxFragmentInputComponents}) {
    *limit = std::min(*limit, 64u);
  }
}

VKAPI_ATTR void VKAPI_CALL getFeatures(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures* features) {
  const Instance& instance = instanceOf(gpu);
  UNDERPASS_NEXT(instance, vkGetPhysicalDeviceFeatures)(gpu, features);
  hide(instance.hidden, *features);
}

template <bool kKhr>
VKAPI_ATTR void VKAPI_CALL getFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2* features) {
  const Instance& instance = instanceOf(gpu);
  const auto next = kKhr ? UNDERPASS_NEXT(instance, vkGetPhysicalDeviceFeatures2KHR)
                         : UNDERPASS_NEXT(instance, vkGetPhysicalDeviceFeatures2);
  next(gpu, features);
  hide(instance.hidden, features->features);
  for (const PromotedFeature& feature : kPromotedFeatures) {
    for (const auto find : feature.finders) {
      VkBool32* bit = find(features->pNext);
      if (bit && instance.hidden.*feature.hidden) *bit = VK_FALSE;
    }
  }
}

VKAPI_ATTR void VKAPI_CALL getProperties(VkPhysicalDevice gpu,
                                         VkPhysicalDeviceProperties* properties) {
  const Instance& instance = instanceOf(gpu);
  UNDERPASS_NEXT(instance, vkGetPhysicalDeviceProperties)(gpu, properties);
  hide(instance.hidden, properties->limits);
}

template <bool kKhr>
VKAPI_ATTR void VKAPI_CALL getProperties2(VkPhysicalDevice gpu,
                                          VkPhysicalDeviceProperties2* properties) {
  const Instance& instance = instanceOf(gpu);
  const auto next = kKhr ? UNDERPASS_NEXT(instance, vkGetPhysicalDeviceProperties2KHR)
                         : UNDERPASS_NEXT(instance, vkGetPhysicalDeviceProperties2);
  next(gpu, properties);
  hide(instance.hidden, properties->properties.limits);
}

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
  for (const PromotedFeature& feature : kPromotedFeatures) {
    if (!(instance.hidden.*feature.hidden)) continue;
    std::erase_if(all, [&](const auto& one) { return one.extensionName == feature.name; });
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
  device.demote = kDemote.isSetIn(info.pNext);
  device.extensions.assign(info.ppEnabledExtensionNames,
                           info.ppEnabledExtensionNames + info.enabledExtensionCount);
  for (auto* node = static_cast<const VkBaseInStructure*>(info.pNext); node; node = node->pNext) {
    device.chain.push_back(node->sType);
  }
  return device;
}

}  // namespace

bool acceptDevice(const Hidden& hidden, const VkDeviceCreateInfo& info) {
  const ReceivedDevice device = describe(info);
  record([&](Journal& to) { to.devices.push_back(device); });

  std::string asked;
  for (const CoreFeature& feature : kCoreFeatures) {
    if (hidden.*feature.hidden && device.features.*feature.bit) {
      asked.append(" ").append(feature.name);
    }
  }
  for (const PromotedFeature& feature : kPromotedFeatures) {
    if (hidden.*feature.hidden &&
        (feature.isSetIn(info.pNext) || std::ranges::count(device.extensions, feature.name))) {
      asked.append(" ").append(feature.name);
    }
  }
  if (!asked.empty()) reportViolation("vkCreateDevice enables" + asked);
  return asked.empty();
}

std::span<const Hook> queryHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures, getFeatures),
      UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures2, getFeatures2<false>),
      UNDERPASS_HOOK(vkGetPhysicalDeviceFeatures2KHR, getFeatures2<true>),
      UNDERPASS_HOOK(vkGetPhysicalDeviceProperties, getProperties),
      UNDERPASS_HOOK(vkGetPhysicalDeviceProperties2, getProperties2<false>),
      UNDERPASS_HOOK(vkGetPhysicalDeviceProperties2KHR, getProperties2<true>),
      UNDERPASS_HOOK(vkEnumerateDeviceExtensionProperties, enumerateExtensions),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
