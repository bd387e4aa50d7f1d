// The sets whose copies must follow them: see LastingSet.

#include "layer/stages/descriptors/lasting_set.h"
#include "layer/stages/stages.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer::stages {
namespace {

VkResult createPool(Stages& stages, VkDevice handle, const VkDescriptorPoolCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkDescriptorPool* created) {
  auto pool = std::make_shared<DescriptorPool>();
  pool->updatesAfterBind = info->flags & VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
  if (pool->updatesAfterBind) stages.mayHaveLastingSets = true;
  require(stages.driver.CreateDescriptorPool(handle, info, allocator, created));
  stages.descriptorPools.add(*created, std::move(pool));
  return VK_SUCCESS;
}

void forgetSets(Stages& stages, VkDescriptorPool handle) {
  const auto pool = stages.descriptorPools.find(handle);
  if (!pool) return;
  for (VkDescriptorSet set : std::exchange(pool->lastingSets, {})) stages.lastingSets.remove(set);
}

VkResult resetPool(Stages& stages, VkDevice handle, VkDescriptorPool pool,
                   VkDescriptorPoolResetFlags flags) {
  forgetSets(stages, pool);
  return stages.driver.ResetDescriptorPool(handle, pool, flags);
}

void destroyPool(Stages& stages, VkDevice handle, VkDescriptorPool pool,
                 const VkAllocationCallbacks* allocator) {
  forgetSets(stages, pool);
  stages.descriptorPools.remove(pool);
  stages.driver.DestroyDescriptorPool(handle, pool, allocator);
}

VkResult allocate(Stages& stages, VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                  VkDescriptorSet* sets) {
  const VkResult result = stages.driver.AllocateDescriptorSets(handle, info, sets);
  if (result != VK_SUCCESS || !stages.mayHaveLastingSets) return result;
  const auto pool = stages.descriptorPools.find(info->descriptorPool);
  const auto* variable = findInChain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  for (uint32_t i = 0; i < info->descriptorSetCount; ++i) {
    std::shared_ptr<const SetLayout> layout = stages.setLayouts.find(info->pSetLayouts[i]);
    if (!pool->updatesAfterBind && !layout->hasBindingFlags()) continue;
    const SetAllocation allocation{
        pool->updatesAfterBind,
        variable && i < variable->descriptorSetCount ? variable->pDescriptorCounts[i] : 0};
    pool->lastingSets.insert(sets[i]);
    stages.lastingSets.add(
        sets[i], std::make_shared<LastingSet>(stages, sets[i], std::move(layout), allocation));
  }
  return VK_SUCCESS;
}

VkResult release(Stages& stages, VkDevice handle, VkDescriptorPool pool, uint32_t count,
                 const VkDescriptorSet* sets) {
  if (stages.mayHaveLastingSets) {
    const auto known = stages.descriptorPools.find(pool);
    for (VkDescriptorSet set : std::span(sets, count)) {
      if (known->lastingSets.erase(set) > 0) stages.lastingSets.remove(set);
    }
  }
  return stages.driver.FreeDescriptorSets(handle, pool, count, sets);
}

void update(Stages& stages, VkDevice handle, uint32_t writeCount,
            const VkWriteDescriptorSet* writes, uint32_t copyCount,
            const VkCopyDescriptorSet* copies) {
  stages.driver.UpdateDescriptorSets(handle, writeCount, writes, copyCount, copies);
  if (!stages.mayHaveLastingSets) return;
  auto follow = [&](auto updates) {
    for (const auto& it : updates) {
      if (const auto set = stages.lastingSets.find(it.dstSet)) {
        set->followUpdate(it.dstBinding, it.dstArrayElement, it.descriptorCount);
      }
    }
  };
  follow(std::span(writes, writeCount));
  follow(std::span(copies, copyCount));
}

void updateWithTemplate(Stages& stages, VkDevice handle, VkDescriptorSet set,
                        VkDescriptorUpdateTemplate updates, const void* data) {
  stages.driver.UpdateDescriptorSetWithTemplate(handle, set, updates, data);
  const auto lasting = stages.mayHaveLastingSets ? stages.lastingSets.find(set) : nullptr;
  if (!lasting) return;
  const auto known = stages.updateTemplates.find(updates);
  for (const VkDescriptorUpdateTemplateEntry& entry : known->entries) {
    lasting->followUpdate(entry.dstBinding, entry.dstArrayElement, entry.descriptorCount);
  }
}

}  // namespace

void followDescriptorSets(DeviceDispatch& table) {
  table.CreateDescriptorPool = Below<createPool>::call;
  table.ResetDescriptorPool = Below<resetPool>::call;
  table.DestroyDescriptorPool = Below<destroyPool>::call;
  table.AllocateDescriptorSets = Below<allocate>::call;
  table.FreeDescriptorSets = Below<release>::call;
  table.UpdateDescriptorSets = Below<update>::call;
  table.UpdateDescriptorSetWithTemplate = Below<updateWithTemplate>::call;
}

}  // namespace underpass::layer::stages
