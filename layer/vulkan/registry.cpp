#include "layer/vulkan/registry.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>
#include <span>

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
  if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO) return sizeof(VkLayerDeviceCreateInfo);
  const auto* found = std::ranges::find(kStructSizes, type, &StructSize::type);
  return found == std::end(kStructSizes) ? 0 : found->size;
}

std::string_view featureProvider(VkStructureType type) {
  const auto* found = std::ranges::find(kFeatureStructs, type, &FeatureStruct::type);
  return found == std::end(kFeatureStructs) ? "" : found->provider;
}

bool isKnownExtension(std::string_view name) {
  return std::ranges::binary_search(kExtensions, name);
}

}  // namespace underpass::layer
