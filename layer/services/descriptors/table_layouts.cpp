#include "layer/services/descriptors/table_layouts.h"

#include "layer/services/descriptors/descriptor_words.h"

namespace underpass::layer {
namespace {

using passes::DescriptorTable;

template <class T>
T* grownTo(Arena& arena, const T* given, uint32_t count, uint32_t size) {
  std::vector<T> all(given, given + count);
  all.resize(size);
  return arena.copy(all).data();
}

}  // namespace

VkDescriptorType typeOf(const DescriptorTable& table) {
  return table.isStorageBuffer() ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                 : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

std::optional<DescriptorTable> addTable(const Device& device, Copier& copier,
                                        VkDescriptorSetLayoutCreateInfo& info) {
  using Flags = VkDescriptorSetLayoutBindingFlagsCreateInfo;
  const DescriptorWords& words = device.service<DescriptorWords>();
  const uint32_t count = info.bindingCount;
  auto* bindings = grownTo(copier, info.pBindings, count, count + 1);
  const auto* given = find<Flags>(info.pNext);
  auto* flags = grownTo(copier, given ? given->pBindingFlags : nullptr,
                        given ? given->bindingCount : 0, count + 1);
  // A stand-in need not be of the type that a shader declares, as long as nothing accesses it.
  const bool isPartial =
      words.replacesNulls() && device.offer.driver().has("descriptorBindingPartiallyBound");
  DescriptorTable table;
  VkShaderStageFlags stages = 0;
  std::optional<uint32_t> variable;
  for (uint32_t i = 0; i < count; ++i) {
    const VkDescriptorSetLayoutBinding& it = bindings[i];
    table.binding = std::max(table.binding, it.binding + 1);
    if (flags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) variable = i;
    if (it.descriptorCount == 0 || !words.describes(it.descriptorType)) continue;
    table.rows.push_back({it.binding, it.descriptorCount});
    stages |= it.stageFlags;
    if (isPartial && dataOf(it.descriptorType) != DescriptorData::Buffers) {
      flags[i] |= VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    }
  }
  if (table.rows.empty()) return std::nullopt;
  // In this order, an update that runs on into the next binding runs on in the table too.
  std::ranges::sort(table.rows, {}, &DescriptorTable::Row::binding);
  for (DescriptorTable::Row& row : table.rows)
    table.words += std::exchange(row.firstWord, table.words);
  if (variable) table.binding = bindings[*variable].binding++;

  bindings[count] = {table.binding, typeOf(table), 1, stages};
  info.bindingCount = count + 1;
  info.pBindings = bindings;
  if (given || isPartial) {
    auto& own = copier.editOrAdd<Flags>(info.pNext);
    own.bindingCount = count + 1;
    own.pBindingFlags = flags;
  }
  return table;
}

void addTables(Copier& copier, VkDescriptorPoolCreateInfo& info) {
  std::vector sizes(info.pPoolSizes, info.pPoolSizes + info.poolSizeCount);
  // A small set can have a large layout, if its count is variable.
  sizes.push_back({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, info.maxSets});
  sizes.push_back({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, info.maxSets});
  info.poolSizeCount += 2;
  info.pPoolSizes = copier.copy(sizes).data();
}

void reserveForTables(const DriverFacts& driver, void* answer) {
  // No limit goes below what Vulkan, or OpenGL on top of it, requires. Only a layout of more than
  // 4,096 descriptors takes a storage buffer.
  constexpr std::pair<std::string_view, uint32_t> kLeast[] = {
      {"maxPerStageDescriptorUniformBuffers", 13},
      {"maxDescriptorSetUniformBuffers", 72},
      {"maxPerStageResources", 128},
      {"maxPerStageDescriptorStorageBuffers", 4096},
      {"maxDescriptorSetStorageBuffers", 4096},
      {"maxPerStageDescriptorUpdateAfterBindUniformBuffers", 13},
      {"maxDescriptorSetUpdateAfterBindUniformBuffers", 72},
      {"maxPerStageUpdateAfterBindResources", 500'000},
      {"maxPerStageDescriptorUpdateAfterBindStorageBuffers", 500'000},
      {"maxDescriptorSetUpdateAfterBindStorageBuffers", 500'000}};
  auto take = [&](std::string_view name, uint32_t count, uint32_t least) {
    for (const Field& field : fieldsNamed(name)) {
      uint32_t* limit = field.in(answer);
      const uint32_t own = limit ? driver.valueOf(name) : 0;
      if (own > least) *limit = std::min(*limit, own - std::min(count, own - least));
    }
  };
  for (const auto& [name, least] : kLeast) {
    take(name, driver.properties.limits.maxBoundDescriptorSets, least);
  }
  take("maxPushDescriptors", 1, 0);
}

}  // namespace underpass::layer
