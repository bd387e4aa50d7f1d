#include "layer/services/descriptors/table_updates.h"

#include "ir/error.h"
#include "layer/core/hook.h"
#include "layer/services/descriptors/descriptor_words.h"
#include "layer/services/descriptors/table_layouts.h"

namespace underpass::layer {
namespace {

using passes::DescriptorTable;

// Shaders read a table as vectors.
size_t bytesOf(size_t words) { return (std::max<size_t>(words, 1) + 3) / 4 * 16; }

// Empty if the binding has none.
std::span<uint32_t> wordsOf(const SetLayout& layout, std::span<uint32_t> all, uint32_t binding,
                            uint32_t element, uint32_t count) {
  const std::optional<uint32_t> first =
      layout.table ? layout.table->firstWordOf(binding) : std::nullopt;
  const size_t start = first ? std::min(size_t{*first} + element, all.size()) : all.size();
  return all.subspan(start, std::min<size_t>(count, all.size() - start));
}

// Calls `use` with the member that points to a write's descriptors.
template <class Use>
void withArrayOf(VkWriteDescriptorSet& write, Use use) {
  switch (dataOf(write.descriptorType)) {
    case DescriptorData::Images: return use(write.pImageInfo);
    case DescriptorData::Buffers: return use(write.pBufferInfo);
    case DescriptorData::TexelBuffers: return use(write.pTexelBufferView);
    case DescriptorData::Chained: return;
  }
}

// Returns whether it has changed the write.
bool follow(const DescriptorWords& known, Arena& arena, const SetLayout& layout,
            std::span<uint32_t> all, VkWriteDescriptorSet& write) {
  const std::span words =
      wordsOf(layout, all, write.dstBinding, write.dstArrayElement, write.descriptorCount);
  const uint32_t binding = layout.driverBindingOf(write.dstBinding);
  bool isChanged = std::exchange(write.dstBinding, binding) != binding;
  if (!known.describes(write.descriptorType)) return isChanged;
  withArrayOf(write, [&]<class Info>(const Info*& infos) {
    constexpr size_t kStride = sizeof(std::array<Info, 1>);
    if (!known.read(write.descriptorType, static_cast<const void*>(infos), kStride, words)) return;
    Info* own = arena.copy(infos, write.descriptorCount);
    for (Info& it : std::span(own, write.descriptorCount)) known.standIns().replace(it);
    infos = own;
    isChanged = true;
  });
  return isChanged;
}

VkWriteDescriptorSet writeOf(const DescriptorTable& table, VkDescriptorSet set,
                             const VkDescriptorBufferInfo* buffer) {
  return {kStructureType<VkWriteDescriptorSet>,
          nullptr,
          set,
          table.binding,
          0,
          1,
          typeOf(table),
          nullptr,
          buffer};
}

// A push changes only some descriptors, and earlier draws need the table as it was.
struct PushedTable {
  uint64_t signature = 0;
  std::vector<uint32_t> words;
  std::vector<uint32_t> uploaded;
  VkDescriptorBufferInfo buffer{};
};

void extendPush(CommandBuffer& buffer, cmd::PushDescriptorSet& push) {
  const Device& device = buffer.device;
  const auto* whole = device.objects.peek<PipelineLayout>(push.layout);
  if (!whole || push.set >= whole->sets.size() || !whole->sets[push.set]) {
    ir::unsupported("a command names a descriptor set that its pipeline layout lacks");
  }
  const SetLayout& layout = *whole->sets[push.set];
  if (!layout.table) return;
  using PushedTables = std::map<std::pair<VkPipelineBindPoint, uint32_t>, PushedTable>;
  PushedTable& table = buffer.recordingData.get<PushedTables>()[{push.pipelineBindPoint, push.set}];
  const size_t bytes = bytesOf(layout.table->words);
  if (std::exchange(table.signature, layout.signature) != layout.signature || table.words.empty()) {
    table.words.assign(bytes / sizeof(uint32_t), 0);
  }
  const uint32_t count = push.descriptorWriteCount++;
  auto* writes = static_cast<VkWriteDescriptorSet*>(
      buffer.arena.take((count + 1) * sizeof(VkWriteDescriptorSet)));
  std::copy_n(std::exchange(push.pDescriptorWrites, writes), count, writes);
  for (VkWriteDescriptorSet& write : std::span(writes, count)) {
    follow(device.service<DescriptorWords>(), buffer.arena, layout, table.words, write);
  }
  if (table.uploaded != table.words) {
    const VkDeviceSize alignment = std::max<VkDeviceSize>(
        device.offer.driver().properties.limits.minUniformBufferOffsetAlignment, 16);
    BufferPlace place = reserveUpload(buffer, bytes + alignment - 16);
    place = place + (-place.offset & (alignment - 1));
    std::memcpy(place.bytes, table.words.data(), bytes);
    table.uploaded = table.words;
    table.buffer = {place.buffer, place.offset, bytes};
  }
  writes[count] = writeOf(*layout.table, VK_NULL_HANDLE, buffer.arena.copy(&table.buffer, 1));
}

void getSupport(Device& device, const VkDescriptorSetLayoutCreateInfo* given,
                VkDescriptorSetLayoutSupport* support) {
  Copier copier(device.log);
  VkDescriptorSetLayoutCreateInfo info = *given;
  addTable(device, copier, info);
  device.driver.GetDescriptorSetLayoutSupport(device.handle, &info, support);
}

}  // namespace

void keepTables(Device& device) {
  device.services.get<DescriptorWords>(device);
  device.services.get<TableSteps>(TableSteps{addTable, extendPush});
  hook<&DeviceDispatch::GetDescriptorSetLayoutSupport, getSupport>(device);
}

void giveTable(const Device& device, VkDescriptorSet handle, DescriptorSet& set) {
  if (!set.layout->table) return;
  const DescriptorTable& table = *set.layout->table;
  size_t words = table.words;
  // Its number is that of a binding only if that binding's count is variable.
  if (const std::optional<uint32_t> first = table.firstWordOf(table.binding)) {
    words = *first + set.allocation.variableCount;
  }
  BufferPlace place;
  const VkPhysicalDeviceLimits& limits = device.offer.driver().properties.limits;
  const VkDeviceSize alignment = table.isStorageBuffer() ? limits.minStorageBufferOffsetAlignment
                                                         : limits.minUniformBufferOffsetAlignment;
  set.ofWords = reserveLasting(device, std::max<size_t>(bytesOf(words), alignment), place);
  set.words = {reinterpret_cast<uint32_t*>(place.bytes), words};
  std::ranges::fill(set.words, 0);
  const VkDescriptorBufferInfo buffer{place.buffer, place.offset, bytesOf(words)};
  const VkWriteDescriptorSet write = writeOf(table, handle, &buffer);
  device.driver.UpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
}

const VkWriteDescriptorSet* followWrites(const Device& device, Arena& arena,
                                         std::span<const VkWriteDescriptorSet> writes) {
  const DescriptorWords& known = device.service<DescriptorWords>();
  VkWriteDescriptorSet* changed = nullptr;
  const DescriptorSet* set = nullptr;
  for (size_t i = 0; i < writes.size(); ++i) {
    VkWriteDescriptorSet write = writes[i];
    if (i == 0 || write.dstSet != writes[i - 1].dstSet) {
      set = device.objects.peek<DescriptorSet>(write.dstSet);
    }
    if (!set || !follow(known, arena, *set->layout, set->words, write)) continue;
    if (!changed) changed = arena.copy(writes.data(), writes.size());
    changed[i] = write;
  }
  return changed ? changed : writes.data();
}

const VkCopyDescriptorSet* followCopies(const Device& device, Arena& arena,
                                        std::span<const VkCopyDescriptorSet> copies) {
  VkCopyDescriptorSet* own = arena.copy(copies.data(), copies.size());
  for (VkCopyDescriptorSet& it : std::span(own, copies.size())) {
    auto wordsIn = [&](VkDescriptorSet handle, uint32_t& binding, uint32_t element) {
      const auto* set = device.objects.peek<DescriptorSet>(handle);
      if (!set) return std::span<uint32_t>();
      return wordsOf(*set->layout, set->words,
                     std::exchange(binding, set->layout->driverBindingOf(binding)), element,
                     it.descriptorCount);
    };
    const std::span from = wordsIn(it.srcSet, it.srcBinding, it.srcArrayElement);
    const std::span to = wordsIn(it.dstSet, it.dstBinding, it.dstArrayElement);
    std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
  }
  return own;
}

bool followTemplate(const Device& device, const DescriptorSet& set, const UpdateTemplate& updates,
                    const void* data) {
  const DescriptorWords& known = device.service<DescriptorWords>();
  const SetLayout& layout = *set.layout;
  return std::ranges::none_of(updates.entries, [&](const VkDescriptorUpdateTemplateEntry& it) {
    return layout.driverBindingOf(it.dstBinding) != it.dstBinding ||
           (known.describes(it.descriptorType) &&
            known.read(
                it.descriptorType, static_cast<const std::byte*>(data) + it.offset, it.stride,
                wordsOf(layout, set.words, it.dstBinding, it.dstArrayElement, it.descriptorCount)));
  });
}

}  // namespace underpass::layer
