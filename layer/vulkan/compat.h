#pragma once

#include <vulkan/vulkan_core.h>

// Extensions that the layer follows whatever headers it was built with. Older ones get them here.

#ifndef VK_EXT_layer_settings

inline constexpr auto VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT =
    static_cast<VkStructureType>(1000496000);

enum VkLayerSettingTypeEXT : int32_t {
  VK_LAYER_SETTING_TYPE_BOOL32_EXT,
  VK_LAYER_SETTING_TYPE_INT32_EXT,
  VK_LAYER_SETTING_TYPE_INT64_EXT,
  VK_LAYER_SETTING_TYPE_UINT32_EXT,
  VK_LAYER_SETTING_TYPE_UINT64_EXT,
  VK_LAYER_SETTING_TYPE_FLOAT32_EXT,
  VK_LAYER_SETTING_TYPE_FLOAT64_EXT,
  VK_LAYER_SETTING_TYPE_STRING_EXT,
};

struct VkLayerSettingEXT {
  const char* pLayerName;
  const char* pSettingName;
  VkLayerSettingTypeEXT type;
  uint32_t valueCount;
  const void* pValues;
};

struct VkLayerSettingsCreateInfoEXT {
  VkStructureType sType;
  const void* pNext;
  uint32_t settingCount;
  const VkLayerSettingEXT* pSettings;
};

#endif

// Current versions of Zink and DXVK do not start without this one.
#ifndef VK_KHR_maintenance5

#define VK_KHR_MAINTENANCE_5_EXTENSION_NAME "VK_KHR_maintenance5"

inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR =
    static_cast<VkStructureType>(1000470000);
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR =
    static_cast<VkStructureType>(1000470005);
inline constexpr auto VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR =
    static_cast<VkStructureType>(1000470006);

struct VkPhysicalDeviceMaintenance5FeaturesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 maintenance5;
};

struct VkPipelineCreateFlags2CreateInfoKHR {
  VkStructureType sType;
  const void* pNext;
  VkFlags64 flags;
};

struct VkBufferUsageFlags2CreateInfoKHR {
  VkStructureType sType;
  const void* pNext;
  VkFlags64 usage;
};

using PFN_vkCmdBindIndexBuffer2KHR = void(VKAPI_PTR*)(VkCommandBuffer, VkBuffer, VkDeviceSize,
                                                      VkDeviceSize, VkIndexType);

#endif
