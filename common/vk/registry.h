#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "common/vk/dispatch.h"

namespace underpass {

// What this build's vk.xml says.

// Commands that the next layer lacks are null.
InstanceDispatch loadDispatch(VkInstance instance, PFN_vkGetInstanceProcAddr next);
// Each entry works if any of its command's names does, at this API version.
DeviceDispatch loadDispatch(VkDevice device, PFN_vkGetDeviceProcAddr next, uint32_t version);
PFN_vkVoidFunction findEntry(const DeviceDispatch& table, std::string_view name);

// 0 for a struct that this build does not know.
size_t structSize(VkStructureType type);
// Room for such a struct, all zero but for its sType.
std::vector<uint64_t> blankStruct(VkStructureType type);
bool isKnownExtension(std::string_view name);

// A feature, or a property of 32 bits, in one of the structs that have it. Those of Vulkan 1.0 are
// given by their place in VkPhysicalDeviceFeatures2 and VkPhysicalDeviceProperties2.
struct Field {
  const char* name;
  VkStructureType structure;
  uint16_t offset;
  bool isFeature;
  uint32_t version;       // From which the struct is in core, or UINT32_MAX.
  const char* extension;  // One that provides the struct, or empty. Each has a Field of its own.

  // Null unless the chain has the struct.
  const uint32_t* in(const void* chain) const;
  uint32_t* in(void* chain) const;
};

std::span<const Field> allFields();
// A feature's own struct comes before that of a version.
std::span<const Field> fieldsNamed(std::string_view name);

}  // namespace underpass
