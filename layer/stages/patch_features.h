#pragma once

#include <vulkan/vulkan_core.h>

namespace underpass::layer::stages {

// Features of extensions that concern patches alone. They come and go with the emulated stage.
// Calls `visit(extension, structureType, pointerToMember)` for each.
template <typename Visit>
void forEachPatchFeature(Visit visit) {
  visit(VK_EXT_EXTENDED_DYNAMIC_STATE_2_EXTENSION_NAME,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT,
        &VkPhysicalDeviceExtendedDynamicState2FeaturesEXT::extendedDynamicState2PatchControlPoints);
  visit(VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT,
        &VkPhysicalDeviceExtendedDynamicState3FeaturesEXT::
            extendedDynamicState3TessellationDomainOrigin);
  visit(
      VK_EXT_PRIMITIVE_TOPOLOGY_LIST_RESTART_EXTENSION_NAME,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT,
      &VkPhysicalDevicePrimitiveTopologyListRestartFeaturesEXT::primitiveTopologyPatchListRestart);
}

}  // namespace underpass::layer::stages
