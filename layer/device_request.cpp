#include "layer/device_request.h"

#include <underpass/clip_planes.h>

#include "layer/stages/patch_features.h"

namespace underpass::layer {

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original, const Capabilities& capabilities)
    : capabilities_(capabilities), info_(original), chain_(original.pNext), extensions_(original) {
  dropStagePointSize();
  if (!capabilities.rewritesShaders()) return;
  if (capabilities.borrows(kClipDistance)) coreFeatures().shaderClipDistance = VK_TRUE;
  if (capabilities.lowersDistances()) requestDistances();
  if (capabilities.alwaysLowers(kDrawParameters) || capabilities.borrows(kDrawParameters)) {
    requestDrawParameters();
  }
  if (capabilities.hasPlanesExtension())
    extensions_.remove(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME);
  if (capabilities.usesDeviceAddresses()) requestDeviceAddresses();
  if (capabilities.holdsPasses()) requestStages();
  info_.pNext = chain_.head();
  extensions_.applyTo(info_);
}

VkPhysicalDeviceFeatures& DeviceRequest::coreFeatures() {
  if (auto* chained =
          chain_.edit<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
    return chained->features;
  }
  if (info_.pEnabledFeatures) features_ = *info_.pEnabledFeatures;
  info_.pEnabledFeatures = &features_;
  return features_;
}

// It is offered with emulated stages, and may be asked for without them.
void DeviceRequest::dropStagePointSize() {
  const auto* chained = findInChain<VkPhysicalDeviceFeatures2>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const VkPhysicalDeviceFeatures* asked = chained ? &chained->features : info_.pEnabledFeatures;
  if (!asked || !asked->shaderTessellationAndGeometryPointSize ||
      capabilities_.driver().features.shaderTessellationAndGeometryPointSize ||
      (asked->geometryShader && !capabilities_.emulates(kGeometryShader)) ||
      (asked->tessellationShader && !capabilities_.emulates(kTessellationShader))) {
    return;
  }
  coreFeatures().shaderTessellationAndGeometryPointSize = VK_FALSE;
  info_.pNext = chain_.head();
}

// A version's struct and the feature's own may not both be there.
template <class Version, class Own>
void DeviceRequest::set(Bit<Version> inVersion, Bit<Own> inOwnStruct, bool enabled) {
  if (auto* version = chain_.edit<Version>(inVersion.type)) {
    version->*inVersion.member = enabled;
  } else if (enabled || findInChain<Own>(chain_.head(), inOwnStruct.type)) {
    chain_.editOrAdd<Own>(inOwnStruct.type).*inOwnStruct.member = enabled;
  }
}

void DeviceRequest::requestDistances() {
  VkPhysicalDeviceFeatures& features = coreFeatures();
  if (capabilities_.alwaysLowers(kCullDistance)) features.shaderCullDistance = VK_FALSE;
  if (capabilities_.alwaysLowers(kClipDistance)) features.shaderClipDistance = VK_FALSE;
  if (capabilities_.lowers(kClipDistance) && capabilities_.canInterpolateAtSample()) {
    features.sampleRateShading = VK_TRUE;
  }
  if (!capabilities_.driver().demote) return;
  if (capabilities_.driver().usableVersion < VK_API_VERSION_1_3) {
    extensions_.add(VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME);
  }
  using Version = VkPhysicalDeviceVulkan13Features;
  using Own = VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures;
  set<Version, Own>({VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                     &Version::shaderDemoteToHelperInvocation},
                    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
                     &Own::shaderDemoteToHelperInvocation},
                    true);
}

void DeviceRequest::requestDrawParameters() {
  const bool enabled = capabilities_.borrows(kDrawParameters);
  if (!enabled) extensions_.remove(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME);
  if (enabled && capabilities_.driver().usableVersion < VK_API_VERSION_1_1) {
    return extensions_.add(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME);
  }
  using Version = VkPhysicalDeviceVulkan11Features;
  using Own = VkPhysicalDeviceShaderDrawParametersFeatures;
  set<Version, Own>(
      {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &Version::shaderDrawParameters},
      {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES,
       &Own::shaderDrawParameters},
      enabled);
}

void DeviceRequest::requestStages() {
  // It is hidden, but DXVK and vkd3d make such queries without asking.
  coreFeatures().pipelineStatisticsQuery = capabilities_.driver().features.pipelineStatisticsQuery;
  if (capabilities_.emulates(kGeometryShader)) coreFeatures().geometryShader = VK_FALSE;
  if (capabilities_.emulates(kTessellationShader)) {
    coreFeatures().tessellationShader = VK_FALSE;
    stages::forEachPatchFeature(
        [&]<typename T>(const char*, VkStructureType type, VkBool32 T::*bit) {
          if (T* found = chain_.edit<T>(type)) found->*bit = VK_FALSE;
        });
  }
  // Kernels read push constants from a buffer.
  auto for16Bits = [](auto* it) {
    if (it) it->storageBuffer16BitAccess |= it->storagePushConstant16;
  };
  auto for8Bits = [](auto* it) {
    if (it) it->storageBuffer8BitAccess |= it->storagePushConstant8;
  };
  for16Bits(chain_.edit<VkPhysicalDeviceVulkan11Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES));
  for16Bits(chain_.edit<VkPhysicalDevice16BitStorageFeatures>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES));
  for8Bits(chain_.edit<VkPhysicalDeviceVulkan12Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES));
  for8Bits(chain_.edit<VkPhysicalDevice8BitStorageFeatures>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES));
  // The fixed kernels' atomics have device scope.
  auto forAtomics = [](auto* it) {
    if (it) it->vulkanMemoryModelDeviceScope |= it->vulkanMemoryModel;
  };
  forAtomics(chain_.edit<VkPhysicalDeviceVulkan12Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES));
  forAtomics(chain_.edit<VkPhysicalDeviceVulkanMemoryModelFeatures>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES));
  if (!capabilities_.writesLayers()) return;
  extensions_.add(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
  if (auto* version = chain_.edit<VkPhysicalDeviceVulkan12Features>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
    version->shaderOutputLayer = version->shaderOutputViewportIndex = VK_TRUE;
  }
}

void DeviceRequest::requestDeviceAddresses() {
  const uint32_t version = capabilities_.driver().usableVersion;
  if (version < VK_API_VERSION_1_1) extensions_.add(VK_KHR_DEVICE_GROUP_EXTENSION_NAME);
  if (version < VK_API_VERSION_1_2) extensions_.add(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
  using Version = VkPhysicalDeviceVulkan12Features;
  using Own = VkPhysicalDeviceBufferDeviceAddressFeatures;
  set<Version, Own>(
      {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &Version::bufferDeviceAddress},
      {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &Own::bufferDeviceAddress},
      true);
}

}  // namespace underpass::layer
