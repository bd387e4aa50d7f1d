#pragma once

#include <vulkan/vulkan_core.h>

// Layer settings work whatever headers the layer was built with, so older ones get them from here.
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
