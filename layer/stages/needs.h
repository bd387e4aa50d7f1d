#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "passes/prepass/contract.h"

namespace underpass::layer::stages {

// Why a driver cannot run stages in compute; empty if it can. The command asks too.
inline std::string_view whatIsLacking(const VkPhysicalDeviceFeatures& features,
                                      const VkPhysicalDeviceLimits& limits,
                                      std::span<const VkQueueFamilyProperties> families,
                                      bool hasDeviceAddresses, bool writesLayers) {
  if (!hasDeviceAddresses) return "bufferDeviceAddress";
  if (std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]) <
      passes::prepass::kScanGroupSize) {
    return "compute groups of 256 invocations";
  }
  for (const VkQueueFamilyProperties& family : families) {
    if ((family.queueFlags & VK_QUEUE_GRAPHICS_BIT) &&
        !(family.queueFlags & VK_QUEUE_COMPUTE_BIT)) {
      return "compute on every graphics queue";
    }
  }
  if (features.multiViewport && !writesLayers) {
    return VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME ", for its several viewports";
  }
  return {};
}

}  // namespace underpass::layer::stages
