#include "layer/vulkan/registry.h"

#include <underpass/clip_planes.h>
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "layer/vulkan/compat.h"

namespace underpass::layer {
namespace {

struct Command {
  const char* name;
  size_t offset;
};

struct StructSize {
  VkStructureType type;
  size_t size;
};

struct FeatureStruct {
  VkStructureType type;
  const char* provider;
};

#include "layer/vulkan/registry_tables.inc"

// The loader's, our own, and those of compat.h.
constexpr StructSize kOtherStructSizes[] = {
    {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS,
     sizeof(VkPipelineClipPlanesCreateInfoUNDERPASS)},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR,
     sizeof(VkPhysicalDeviceMaintenance5FeaturesKHR)},
    {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
     sizeof(VkPipelineCreateFlags2CreateInfoKHR)},
    {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
     sizeof(VkBufferUsageFlags2CreateInfoKHR)},
};

template <class Table, class Handle, class GetProcAddr>
Table load(std::span<const Command> commands, Handle handle, GetProcAddr next) {
  Table table{};
  for (const Command& command : commands) {
    const PFN_vkVoidFunction function = next(handle, command.name);
    std::memcpy(reinterpret_cast<char*>(&table) + command.offset, &function, sizeof function);
  }
  return table;
}

}  // namespace

InstanceDispatch loadDispatch(VkInstance instance, PFN_vkGetInstanceProcAddr next) {
  return load<InstanceDispatch>(kInstanceCommands, instance, next);
}

DeviceDispatch loadDispatch(VkDevice device, PFN_vkGetDeviceProcAddr next) {
  return load<DeviceDispatch>(kDeviceCommands, device, next);
}

size_t structSize(VkStructureType type) {
  using Table = std::span<const StructSize>;
  for (const Table table : {Table(kStructSizes), Table(kOtherStructSizes)}) {
    const auto found = std::ranges::find(table, type, &StructSize::type);
    if (found != table.end()) return found->size;
  }
  return 0;
}

std::string_view featureProvider(VkStructureType type) {
  const auto* found = std::ranges::find(kFeatureStructs, type, &FeatureStruct::type);
  return found == std::end(kFeatureStructs) ? "" : found->provider;
}

bool isKnownExtension(std::string_view name) {
  return std::ranges::binary_search(kExtensions, name) ||
         name == VK_KHR_MAINTENANCE_5_EXTENSION_NAME;
}

}  // namespace underpass::layer
