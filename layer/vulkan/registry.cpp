#include "layer/vulkan/registry.h"

#include <underpass/clip_planes.h>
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

struct Alias {
  size_t alias;
  size_t original;
  uint32_t version;  // From which the original is in core.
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

// The loader's and our own.
constexpr StructSize kOtherStructSizes[] = {
    {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS,
     sizeof(VkPipelineClipPlanesCreateInfoUNDERPASS)},
};

template <class Table>
void setEntry(Table& table, size_t offset, PFN_vkVoidFunction function) {
  std::memcpy(reinterpret_cast<char*>(&table) + offset, &function, sizeof function);
}

PFN_vkVoidFunction entryAt(const DeviceDispatch& table, size_t offset) {
  PFN_vkVoidFunction function = nullptr;
  std::memcpy(&function, reinterpret_cast<const char*>(&table) + offset, sizeof function);
  return function;
}

// Gives all the names of a command the entry of an alias that `isChosen`, or else the original's.
template <class Choose>
DeviceDispatch spreadOverAliases(DeviceDispatch table, Choose isChosen) {
  for (const Alias& it : kDeviceAliases) {
    if (isChosen(it)) setEntry(table, it.original, entryAt(table, it.alias));
  }
  for (const Alias& it : kDeviceAliases) setEntry(table, it.alias, entryAt(table, it.original));
  return table;
}

template <class Table, class Handle, class GetProcAddr>
Table load(std::span<const Command> commands, Handle handle, GetProcAddr next) {
  Table table{};
  for (const Command& command : commands) {
    setEntry(table, command.offset, next(handle, command.name));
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

PFN_vkVoidFunction findEntry(const DeviceDispatch& table, std::string_view name) {
  const auto* found = std::ranges::find(kDeviceCommands, name, &Command::name);
  return found == std::end(kDeviceCommands) ? nullptr : entryAt(table, found->offset);
}

// An extension's name may need a feature that the core one does not.
DeviceDispatch withAliasesMerged(const DeviceDispatch& table, uint32_t version) {
  return spreadOverAliases(table, [&](const Alias& it) {
    return entryAt(table, it.alias) && (version < it.version || !entryAt(table, it.original));
  });
}

void takeOver(DeviceDispatch& table, const DeviceDispatch& before, const DeviceDispatch& after) {
  const DeviceDispatch spread = spreadOverAliases(after, [&](const Alias& it) {
    return entryAt(after, it.alias) != entryAt(before, it.alias);
  });
  for (const auto& [name, offset] : kDeviceCommands) {
    if (entryAt(table, offset) && entryAt(spread, offset) != entryAt(before, offset)) {
      setEntry(table, offset, entryAt(spread, offset));
    }
  }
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
  return std::ranges::binary_search(kExtensions, name);
}

}  // namespace underpass::layer
