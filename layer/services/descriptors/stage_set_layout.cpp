#include "layer/services/descriptors/stage_set_layout.h"

#include <bit>

namespace underpass::layer {
namespace {

using Binding = SetLayout::Binding;

constexpr uint32_t kMostDescriptorsInPool = 4096;  // Unless one set has more.
// A sampler that converts Y'CbCr can take a descriptor for each plane, and one for alpha.
constexpr uint32_t kMostDescriptorsOfSampler = 4;

template <class T>
uint32_t countOf(const std::vector<T>& list) {
  return static_cast<uint32_t>(list.size());
}

bool isVariable(const Binding& binding) {
  return binding.flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
}

uint32_t countIn(const Binding& binding, const SetAllocation& allocation) {
  return isVariable(binding) ? allocation.variableCount : binding.descriptorCount;
}

// Stages that see the same bindings share one.
using StageSetLayouts = OnceMap<std::vector<VkShaderStageFlags>, std::shared_ptr<StageSetLayout>>;

VkShaderStageFlags stagesAfter(const Binding& binding, StageMove move) {
  const VkShaderStageFlags kept = move.to == VK_SHADER_STAGE_COMPUTE_BIT ? 0 : binding.stageFlags;
  return kept | (binding.stageFlags & move.from ? move.to : 0);
}

}  // namespace

std::shared_ptr<StageSetLayout> StageSetLayout::of(const Device& device, const SetLayout& whole,
                                                   StageMove move) {
  std::vector<VkShaderStageFlags> stages;
  bool differs = false;
  for (const Binding& binding : whole.bindings) {
    differs |=
        ((stages.emplace_back(stagesAfter(binding, move)) ^ binding.stageFlags) & move.to) != 0;
  }
  if (!differs) return nullptr;
  return whole.privateData<StageSetLayouts>().get(
      stages, [&] { return std::make_shared<StageSetLayout>(device, whole, move); });
}

std::shared_ptr<StageSetLayout> StageSetLayout::alike(const Device& device,
                                                      const SetLayout& whole) {
  return whole.privateData<StageSetLayouts>().get(
      {}, [&] { return std::make_shared<StageSetLayout>(device, whole, StageMove{}); });
}

StageSetLayout::StageSetLayout(const Device& device, const SetLayout& whole, StageMove move)
    : device_(device), move_(move) {
  // A descriptor buffer is not copied, so every binding must keep its place.
  const bool keepsAll = move.to != VK_SHADER_STAGE_COMPUTE_BIT ||
                        (whole.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
  std::vector<VkDescriptorSetLayoutBinding> plain;
  std::vector<VkDescriptorBindingFlags> flags;
  std::vector<VkMutableDescriptorTypeListEXT> lists;
  uint32_t place = 0;
  for (const Binding& binding : whole.bindings) {
    const uint32_t first = std::exchange(place, place + binding.dynamicOffsets());
    if (stagesAfter(binding, move) == 0 && !keepsAll) continue;
    for (uint32_t i = first; i < place; ++i) offsetPlaces_.push_back(i);
    plain.emplace_back(binding).stageFlags = stagesAfter(binding, move);
    flags.push_back(binding.flags);
    lists.push_back(binding.mutableTypes);
  }
  Copier copier(device.log);
  VkDescriptorSetLayoutCreateInfo info{kStructureType<decltype(info)>, nullptr, whole.flags,
                                       countOf(plain), plain.data()};
  if (whole.hasBindingFlags) {
    auto& flagged = copier.editOrAdd<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext);
    flagged.bindingCount = countOf(flags);
    flagged.pBindingFlags = flags.data();
  }
  if (std::ranges::any_of(lists, &VkMutableDescriptorTypeListEXT::descriptorTypeCount)) {
    auto& listed = copier.editOrAdd<VkMutableDescriptorTypeCreateInfoEXT>(info.pNext);
    listed.mutableDescriptorTypeListCount = countOf(lists);
    listed.pMutableDescriptorTypeLists = lists.data();
  }
  own_ = makeObject(device, info);
}

bool StageSetLayout::has(uint32_t binding) const {
  return std::ranges::binary_search(own_->bindings, binding, {}, &Binding::binding);
}

std::vector<uint32_t> StageSetLayout::selectOffsets(std::span<const uint32_t> ofWholeSet) const {
  std::vector<uint32_t> offsets;
  offsets.reserve(offsetPlaces_.size());
  for (const uint32_t place : offsetPlaces_) {
    offsets.push_back(place < ofWholeSet.size() ? ofWholeSet[place] : 0);
  }
  return offsets;
}

// Each pool doubles the stock, and is used up at once.
void StageSetLayout::refill(Stock& stock, const SetAllocation& allocation) {
  std::vector<VkDescriptorPoolSize> sizes;
  uint32_t descriptors = 1;
  uint32_t inlineBlocks = 0;
  for (const Binding& binding : own_->bindings) {
    const uint32_t each = binding.pImmutableSamplers ? kMostDescriptorsOfSampler : 1;
    sizes.push_back({binding.descriptorType, countIn(binding, allocation) * each});
    descriptors += sizes.back().descriptorCount;
    if (binding.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) ++inlineBlocks;
  }
  const uint32_t count = std::max(std::min(stock.made, kMostDescriptorsInPool / descriptors), 1U);
  for (VkDescriptorPoolSize& size : sizes) size.descriptorCount *= count;
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr,
      inlineBlocks * count};
  const VkDescriptorPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .pNext = inlineBlocks > 0 ? &blocks : nullptr,
      .flags = allocation.updatesAfterBind
                   ? VkFlags{VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT}
                   : 0,
      .maxSets = count,
      .poolSizeCount = countOf(sizes),
      .pPoolSizes = sizes.data()};
  VkDescriptorPool pool = VK_NULL_HANDLE;
  require(device_.driver.CreateDescriptorPool(device_.handle, &info, nullptr, &pool));
  Cleanup cleanup = device_.destroyer(device_.driver.DestroyDescriptorPool, pool);

  const std::vector layouts(count, handle());
  const std::vector variableCounts(count, allocation.variableCount);
  const VkDescriptorSetVariableDescriptorCountAllocateInfo variable{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, count,
      variableCounts.data()};
  const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            allocation.variableCount > 0 ? &variable : nullptr,
                                            pool, count, layouts.data()};
  std::vector<VkDescriptorSet> sets(count);
  require(device_.driver.AllocateDescriptorSets(device_.handle, &request, sets.data()));
  pools_.push_back(std::move(cleanup));
  stock.made += count;
  sets.reserve(stock.made);  // So that giving one back cannot fail.
  stock.free = std::move(sets);
}

StageSetLayout::Copy StageSetLayout::copy(VkDescriptorSet source, const SetAllocation& allocation) {
  // Counts are rounded up, so that there are few stocks.
  SetAllocation rounded{allocation.updatesAfterBind};
  if (!own_->bindings.empty() && isVariable(own_->bindings.back())) {
    rounded.variableCount = std::min(std::bit_ceil(std::max(allocation.variableCount, 4U)),
                                     own_->bindings.back().descriptorCount);
  }
  std::unique_lock lock(mutex_);
  Stock& stock = stocks_[{rounded.updatesAfterBind, rounded.variableCount}];
  if (stock.free.empty()) refill(stock, rounded);
  auto taken = std::make_unique<VkDescriptorSet>(stock.free.back());
  stock.free.pop_back();
  lock.unlock();
  const Copy copy(taken.release(), [self = shared_from_this(), &stock](const VkDescriptorSet* set) {
    const std::unique_ptr<const VkDescriptorSet> owned(set);
    const std::lock_guard held(self->mutex_);
    stock.free.push_back(*set);
  });

  std::vector<VkCopyDescriptorSet> copies;
  for (const Binding& binding : own_->bindings) {
    const bool isFixed =
        binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER && binding.pImmutableSamplers;
    if (isFixed || countIn(binding, allocation) == 0) continue;
    copies.push_back({VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, source, binding.binding, 0,
                      *copy, binding.binding, 0, countIn(binding, allocation)});
  }
  device_.driver.UpdateDescriptorSets(device_.handle, 0, nullptr, countOf(copies), copies.data());
  return copy;
}

}  // namespace underpass::layer
