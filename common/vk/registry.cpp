#include "common/vk/registry.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "common/vk/chain.h"

namespace underpass {
namespace {

struct CommandName {
  std::string_view name;
  uint16_t offset;
  uint32_t version;  // From which it is in core under this name, or UINT32_MAX.
};

struct StructSize {
  VkStructureType type;
  uint32_t size;
};

#include "common/vk/registry.inc"

template <class Table>
void setEntry(Table& table, const CommandName& command, PFN_vkVoidFunction function) {
  std::memcpy(reinterpret_cast<char*>(&table) + command.offset, &function, sizeof function);
}

PFN_vkVoidFunction entryOf(const DeviceDispatch& table, const CommandName& command) {
  PFN_vkVoidFunction function = nullptr;
  std::memcpy(&function, reinterpret_cast<const char*>(&table) + command.offset, sizeof function);
  return function;
}

}  // namespace

InstanceDispatch loadDispatch(VkInstance instance, PFN_vkGetInstanceProcAddr next) {
  InstanceDispatch table{};
  for (const CommandName& command : kInstanceCommands) {
    setEntry(table, command, next(instance, std::string(command.name).c_str()));
  }
  return table;
}

// An extension's name may need a feature that the core one does not, so it is the second choice. A
// core name of a later version is the last.
DeviceDispatch loadDispatch(VkDevice device, PFN_vkGetDeviceProcAddr next, uint32_t version) {
  DeviceDispatch table{};
  for (int choice = 0; choice < 3; ++choice) {
    for (const CommandName& command : kDeviceCommands) {
      const int rank = command.version <= version ? 0 : command.version == UINT32_MAX ? 1 : 2;
      if (rank != choice || entryOf(table, command)) continue;
      setEntry(table, command, next(device, std::string(command.name).c_str()));
    }
  }
  return table;
}

PFN_vkVoidFunction findEntry(const DeviceDispatch& table, std::string_view name) {
  const auto found = std::ranges::equal_range(kDeviceCommands, name, {}, &CommandName::name);
  return found.empty() ? nullptr : entryOf(table, found.front());
}

size_t structSize(VkStructureType type) {
  if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO) return sizeof(VkLayerDeviceCreateInfo);
  using Planes = VkPipelineClipPlanesCreateInfoUNDERPASS;
  if (type == kStructureType<Planes>) return sizeof(Planes);
  const auto* found = std::ranges::find(kStructSizes, type, &StructSize::type);
  return found == std::end(kStructSizes) ? 0 : found->size;
}

std::vector<uint64_t> blankStruct(VkStructureType type) {
  std::vector<uint64_t> words(structSize(type) / sizeof(uint64_t) + 1);
  std::memcpy(words.data(), &type, sizeof type);
  return words;
}

bool isKnownExtension(std::string_view name) {
  return std::ranges::binary_search(kExtensions, name);
}

const uint32_t* Field::in(const void* chain) const {
  const auto* node = reinterpret_cast<const char*>(findType(chain, structure));
  return node ? reinterpret_cast<const uint32_t*>(node + offset) : nullptr;
}

uint32_t* Field::in(void* chain) const {
  return const_cast<uint32_t*>(in(static_cast<const void*>(chain)));
}

std::span<const Field> allFields() { return kFields; }

std::span<const Field> fieldsNamed(std::string_view name) {
  return std::ranges::equal_range(kFields, name, {},
                                  [](const Field& field) { return std::string_view(field.name); });
}

}  // namespace underpass
