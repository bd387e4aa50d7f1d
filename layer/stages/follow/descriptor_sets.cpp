// Descriptor sets, for their layouts, and for the copies that must follow them: see LastingSet.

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

// The result keeps their layouts while the driver frees them.
decltype(DescriptorPool::sets) forgetSets(Stages& stages, VkDescriptorPool handle) {
  const auto pool = stages.descriptorPools.find(handle);
  if (!pool) return {};
  if (stages.mayHaveLastingSets) {
    for (const auto& [set, layout] : pool->sets) stages.lastingSets.remove(set);
  }
  return std::exchange(pool->sets, {});
}

VkResult resetPool(Stages& stages, VkDevice handle, VkDescriptorPool pool,
                   VkDescriptorPoolResetFlags flags) {
  const auto layouts = forgetSets(stages, pool);
  return stages.driver.ResetDescriptorPool(handle, pool, flags);
}

void destroyPool(Stages& stages, VkDevice handle, VkDescriptorPool pool,
                 const VkAllocationCallbacks* allocator) {
  const auto layouts = forgetSets(stages, pool);
  stages.descriptorPools.remove(pool);
  stages.driver.DestroyDescriptorPool(handle, pool, allocator);
}

void noteSets(Stages& stages, const VkDescriptorSetAllocateInfo& info,
              const VkDescriptorSet* sets) {
  const auto pool = stages.descriptorPools.find(info.descriptorPool);
  const auto* variable = findInChain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  for (uint32_t i = 0; i < info.descriptorSetCount; ++i) {
    const auto& layout = pool->sets[sets[i]] = stages.setLayouts.find(info.pSetLayouts[i]);
    if (!pool->updatesAfterBind && !layout->hasBindingFlags()) continue;
    const SetAllocation allocation{
        pool->updatesAfterBind,
        variable && i < variable->descriptorSetCount ? variable->pDescriptorCounts[i] : 0};
    stages.lastingSets.add(sets[i],
                           std::make_shared<LastingSet>(stages, sets[i], layout, allocation));
  }
}

VkResult allocate(Stages& stages, VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                  VkDescriptorSet* sets) {
  VkResult result = stages.driver.AllocateDescriptorSets(handle, info, sets);
  if (result != VK_SUCCESS) return result;
  result = shielded([&] {
    noteSets(stages, *info, sets);
    return VK_SUCCESS;
  });
  // Not every pool can free them, so they stay in it until it is reset.
  if (result != VK_SUCCESS) std::fill_n(sets, info->descriptorSetCount, VK_NULL_HANDLE);
  return result;
}

VkResult release(Stages& stages, VkDevice handle, VkDescriptorPool pool, uint32_t count,
                 const VkDescriptorSet* sets) {
  const std::span freed(sets, count);
  if (stages.mayHaveLastingSets) {
    for (VkDescriptorSet set : freed) stages.lastingSets.remove(set);
  }
  const VkResult result = stages.driver.FreeDescriptorSets(handle, pool, count, sets);
  const auto known = stages.descriptorPools.find(pool);
  for (VkDescriptorSet set : freed) known->sets.erase(set);
  return result;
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
