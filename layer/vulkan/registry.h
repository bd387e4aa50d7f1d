#pragma once

#include <string_view>

#include "layer/vulkan/dispatch.h"

// What this build's vk.xml says.
namespace underpass::layer {

// Commands that the next layer lacks are null. Aliases have entries of their own.
InstanceDispatch loadDispatch(VkInstance instance, PFN_vkGetInstanceProcAddr next);
DeviceDispatch loadDispatch(VkDevice device, PFN_vkGetDeviceProcAddr next);

PFN_vkVoidFunction findEntry(const DeviceDispatch& table, std::string_view name);
// A table in which each name of a command works if any of them does, at this API version.
DeviceDispatch withAliasesMerged(const DeviceDispatch& table, uint32_t version);
// Copies what differs in `after` to every name of that command that `table` has.
void takeOver(DeviceDispatch& table, const DeviceDispatch& before, const DeviceDispatch& after);

// 0 for a struct that this build does not know.
size_t structSize(VkStructureType type);

// The one extension or API version that provides a feature struct; empty for any other struct.
std::string_view featureProvider(VkStructureType type);

bool isKnownExtension(std::string_view name);

}  // namespace underpass::layer
