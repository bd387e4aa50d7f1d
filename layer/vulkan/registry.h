#pragma once

#include <string_view>

#include "layer/vulkan/dispatch.h"

// What this build's vk.xml says.
namespace underpass::layer {

// Commands that the next layer lacks are null. Aliases have entries of their own.
InstanceDispatch loadDispatch(VkInstance instance, PFN_vkGetInstanceProcAddr next);
DeviceDispatch loadDispatch(VkDevice device, PFN_vkGetDeviceProcAddr next);

// 0 for a struct that this build does not know.
size_t structSize(VkStructureType type);

// The one extension or API version that provides a feature struct; empty for any other struct.
std::string_view featureProvider(VkStructureType type);

bool isKnownExtension(std::string_view name);

}  // namespace underpass::layer
