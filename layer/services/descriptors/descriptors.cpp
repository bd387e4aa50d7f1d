// An ordinary set is copied for each recording, since it cannot change while it is bound. One that
// can, or whose count is variable, is lasting: it keeps its copies, and they follow its updates.

#include <atomic>

#include "ir/error.h"
#include "layer/core/hook.h"
#include "layer/core/template_writes.h"
#include "layer/services/descriptors/input_attachments.h"
#include "layer/services/descriptors/table_layouts.h"
#include "layer/services/descriptors/table_updates.h"

namespace underpass::layer {
namespace {

struct Descriptors {
  std::atomic<bool> hasLastingSets = false;
};

struct DescriptorPool : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_DESCRIPTOR_POOL;

  bool updatesAfterBind = false;
  // The driver may read a set's layout to copy it, even after the application has destroyed that.
  std::vector<std::pair<VkDescriptorSet, std::shared_ptr<const SetLayout>>> sets;
  bool freesSets = false;
  std::unordered_map<VkDescriptorSet, size_t> places;  // Among those, if it does.
};

bool hasTables(const Device& device) { return device.services.find<TableSteps>() != nullptr; }

bool hasRecords(const Device& device) {
  return device.service<Descriptors>().hasLastingSets || hasTables(device);
}

std::shared_ptr<DescriptorSet> findLasting(const Device& device, VkDescriptorSet handle) {
  if (!device.service<Descriptors>().hasLastingSets) return nullptr;
  std::shared_ptr<DescriptorSet> set = device.objects.find<DescriptorSet>(handle);
  return set && set->isLasting ? set : nullptr;
}

void releaseSet(Device& device, VkDescriptorSet set) {
  device.service<InputAttachments>().forget(set);
  if (hasRecords(device)) device.objects.release<DescriptorSet>(set);
}

VkResult createPool(Device& device, const VkDescriptorPoolCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkDescriptorPool* created) {
  auto pool = std::make_shared<DescriptorPool>();
  pool->updatesAfterBind = info->flags & VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
  pool->freesSets = info->flags & VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT;
  Copier copier(device.log);
  VkDescriptorPoolCreateInfo own = *info;
  if (hasTables(device)) addTables(copier, own);
  require(device.driver.CreateDescriptorPool(device.handle, &own, allocator, created));
  device.objects.add(*created, std::move(pool));
  return VK_SUCCESS;
}

// The result keeps their layouts while the driver frees them.
decltype(DescriptorPool::sets) releaseSets(Device& device, VkDescriptorPool handle) {
  const auto pool = device.objects.find<DescriptorPool>(handle);
  if (!pool) return {};
  for (const auto& [set, layout] : pool->sets) releaseSet(device, set);
  pool->places.clear();
  return std::exchange(pool->sets, {});
}

VkResult resetPool(Device& device, VkDescriptorPool pool, VkDescriptorPoolResetFlags flags) {
  const auto layouts = releaseSets(device, pool);
  return device.driver.ResetDescriptorPool(device.handle, pool, flags);
}

void destroyPool(Device& device, VkDescriptorPool pool, const VkAllocationCallbacks* allocator) {
  const auto layouts = releaseSets(device, pool);
  device.objects.release<DescriptorPool>(pool);
  device.driver.DestroyDescriptorPool(device.handle, pool, allocator);
}

VkResult noteSets(Device& device, const VkDescriptorSetAllocateInfo& info,
                  const VkDescriptorSet* sets) {
  auto* pool = device.objects.peek<DescriptorPool>(info.descriptorPool);
  const auto* counts = find<VkDescriptorSetVariableDescriptorCountAllocateInfo>(info.pNext);
  for (uint32_t i = 0; i < info.descriptorSetCount; ++i) {
    if (pool->freesSets) pool->places[sets[i]] = pool->sets.size();
    const auto& layout =
        pool->sets.emplace_back(sets[i], device.objects.find<SetLayout>(info.pSetLayouts[i]))
            .second;
    const bool isLasting = pool->updatesAfterBind || layout->isLasting;
    if (!isLasting && !layout->table) continue;
    auto set = std::make_shared<DescriptorSet>();
    set->isLasting = isLasting;
    set->layout = layout;
    set->allocation = {pool->updatesAfterBind,
                       counts && i < counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0};
    giveTable(device, sets[i], *set);
    if (isLasting) device.service<Descriptors>().hasLastingSets = true;
    device.objects.add(sets[i], std::move(set));
  }
  return VK_SUCCESS;
}

VkResult allocate(Device& device, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
  VkResult result = device.driver.AllocateDescriptorSets(device.handle, info, sets);
  if (result != VK_SUCCESS) return result;
  result = shielded([&] { return noteSets(device, *info, sets); });
  // Not every pool can free them, so they stay in it until it is reset.
  if (result != VK_SUCCESS) std::fill_n(sets, info->descriptorSetCount, VK_NULL_HANDLE);
  return result;
}

VkResult release(Device& device, VkDescriptorPool handle, uint32_t count,
                 const VkDescriptorSet* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) releaseSet(device, set);
  const VkResult result = device.driver.FreeDescriptorSets(device.handle, handle, count, sets);
  const auto pool = device.objects.find<DescriptorPool>(handle);
  for (VkDescriptorSet set : std::span(sets, count)) {
    const auto place = pool->places.extract(set);
    if (!place) continue;
    std::swap(pool->sets[place.mapped()], pool->sets.back());
    pool->sets.pop_back();
    if (place.mapped() < pool->sets.size())
      pool->places[pool->sets[place.mapped()].first] = place.mapped();
  }
  return result;
}

// After the driver has made it. An update may run on into further bindings. Those have the same
// stages, so a copy has all or none.
template <class Update>
void followUpdate(const Device& device, VkDescriptorSet handle, const Update& it) {
  const std::shared_ptr<DescriptorSet> set = findLasting(device, handle);
  if (!set || it.descriptorCount == 0) return;
  const std::lock_guard lock(set->mutex);
  for (const auto& [layout, copy] : set->copies) {
    if (!copy || !layout->has(it.dstBinding)) continue;
    const VkCopyDescriptorSet update{.sType = VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
                                     .srcSet = handle,
                                     .srcBinding = it.dstBinding,
                                     .srcArrayElement = it.dstArrayElement,
                                     .dstSet = *copy,
                                     .dstBinding = it.dstBinding,
                                     .dstArrayElement = it.dstArrayElement,
                                     .descriptorCount = it.descriptorCount};
    device.driver.UpdateDescriptorSets(device.handle, 0, nullptr, 1, &update);
  }
}

void update(Device& device, uint32_t writeCount, const VkWriteDescriptorSet* writes,
            uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  Arena arena;
  if (hasTables(device)) {
    writes = followWrites(device, arena, {writes, writeCount});
    copies = followCopies(device, arena, {copies, copyCount});
  }
  device.driver.UpdateDescriptorSets(device.handle, writeCount, writes, copyCount, copies);
  InputAttachments& inputs = device.service<InputAttachments>();
  for (const auto& it : std::span(writes, writeCount)) inputs.write(device, it);
  for (const auto& it : std::span(copies, copyCount)) inputs.copy(it);
  if (!device.service<Descriptors>().hasLastingSets) return;
  for (const auto& it : std::span(writes, writeCount)) followUpdate(device, it.dstSet, it);
  for (const auto& it : std::span(copies, copyCount)) followUpdate(device, it.dstSet, it);
}

void updateWithTemplate(Device& device, VkDescriptorSet set, VkDescriptorUpdateTemplate handle,
                        const void* data) {
  InputAttachments& inputs = device.service<InputAttachments>();
  const auto* record = hasRecords(device) ? device.objects.peek<DescriptorSet>(set) : nullptr;
  const auto* updates =
      record || inputs.isWanted ? device.objects.peek<UpdateTemplate>(handle) : nullptr;
  if (record && record->layout->table && !followTemplate(device, *record, *updates, data)) {
    Arena arena;
    const std::vector writes = writesOf(arena, *updates, data, set);
    return update(device, static_cast<uint32_t>(writes.size()), writes.data(), 0, nullptr);
  }
  device.driver.UpdateDescriptorSetWithTemplate(device.handle, set, handle, data);
  if (inputs.isWanted) inputs.write(device, set, *updates, data);
  if (!record || !record->isLasting) return;
  for (const auto& entry : updates->entries) followUpdate(device, set, entry);
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Descriptors>();
  device.services.get<InputAttachments>();
  recordDescriptorCommands(device);
  hook<&DeviceDispatch::CreateDescriptorPool, createPool>(device);
  hook<&DeviceDispatch::ResetDescriptorPool, resetPool>(device);
  hook<&DeviceDispatch::DestroyDescriptorPool, destroyPool>(device);
  hook<&DeviceDispatch::AllocateDescriptorSets, allocate>(device);
  hook<&DeviceDispatch::FreeDescriptorSets, release>(device);
  hook<&DeviceDispatch::UpdateDescriptorSets, update>(device);
  hook<&DeviceDispatch::UpdateDescriptorSetWithTemplate, updateWithTemplate>(device);
}

}  // namespace

extern const Implementation kDescriptors{.attach = attach};

VkDescriptorSet copyOfSet(CommandBuffer& buffer, VkDescriptorSet handle, StageSetLayout& layout) {
  using Copies = std::map<std::pair<VkDescriptorSet, const StageSetLayout*>, StageSetLayout::Copy>;
  StageSetLayout::Copy& copy = buffer.recordingData.get<Copies>()[{handle, &layout}];
  if (copy) return *copy;
  const std::shared_ptr<DescriptorSet> set = findLasting(buffer.device, handle);
  if (!set) return *(copy = layout.copy(handle, {}));
  const auto own = StageSetLayout::of(buffer.device, *set->layout, layout.move());
  if (!own) ir::unsupported("a bound descriptor set does not match its pipeline's layout");
  const std::lock_guard lock(set->mutex);
  StageSetLayout::Copy& lasting = set->copies[own.get()];
  if (!lasting) lasting = own->copy(handle, set->allocation);
  return *(copy = lasting);
}

SetAllocation allocationOf(const Device& device, VkDescriptorSet handle) {
  const std::shared_ptr<DescriptorSet> set = findLasting(device, handle);
  return set ? set->allocation : SetAllocation{};
}

}  // namespace underpass::layer
