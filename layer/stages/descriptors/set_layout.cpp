#include "layer/stages/descriptors/set_layout.h"

#include <bit>

#include "layer/stages/record/command.h"
#include "layer/stages/stages.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer::stages {
namespace {

using Binding = SetLayout::Binding;

constexpr auto kBindingFlags = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO;
constexpr auto kMutableTypes = VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT;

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
  return isVariable(binding) ? allocation.variableCount : binding.count;
}

}  // namespace

uint32_t Binding::dynamicOffsets() const {
  const bool isDynamic = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
                         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  return isDynamic ? count : 0;
}

SetLayout::SetLayout(VkDescriptorSetLayout handle, Cleanup cleanup,
                     const VkDescriptorSetLayoutCreateInfo& info)
    : handle(handle), flags(info.flags), cleanup_(std::move(cleanup)) {
  const auto* flagged =
      findInChain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext, kBindingFlags);
  const auto* lists = findInChain<VkMutableDescriptorTypeCreateInfoEXT>(info.pNext, kMutableTypes);
  for (uint32_t i = 0; i < info.bindingCount; ++i) {
    const auto& [number, type, count, stages, samplers] = info.pBindings[i];
    if (count == 0) continue;
    Binding& binding = bindings.emplace_back(Binding{number, type, count, stages});
    if (flagged && i < flagged->bindingCount) binding.flags = flagged->pBindingFlags[i];
    if (samplers &&
        (type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)) {
      binding.immutableSamplers.assign(samplers, samplers + count);
    }
    if (lists && i < lists->mutableDescriptorTypeListCount) {
      const auto& [typeCount, types] = lists->pMutableDescriptorTypeLists[i];
      binding.mutableTypes.assign(types, types + typeCount);
    }
    dynamicOffsets += binding.dynamicOffsets();
    signature += mixKey(mixKey(mixKey(0, number), type), count);
  }
  std::ranges::sort(bindings, {}, &Binding::number);
}

bool SetLayout::looksAlike(VkShaderStageFlags stage, VkShaderStageFlags other) const {
  return std::ranges::all_of(bindings, [&](const Binding& binding) {
    return !(binding.stages & stage) == !(binding.stages & other);
  });
}

bool SetLayout::suitsKernelOf(VkShaderStageFlags stage) const {
  return looksAlike(stage, VK_SHADER_STAGE_COMPUTE_BIT);
}

std::shared_ptr<KernelSetLayout> SetLayout::forKernelOf(VkShaderStageFlags stage,
                                                        Stages& stages) const {
  if (suitsKernelOf(stage)) return nullptr;
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<KernelSetLayout>& known : ofKernels_) {
    if (looksAlike(stage, known->stage())) return known;
  }
  return ofKernels_.emplace_back(std::make_shared<KernelSetLayout>(stages, *this, stage));
}

bool SetLayout::hasBindingFlags() const { return std::ranges::any_of(bindings, &Binding::flags); }

KernelSetLayout::KernelSetLayout(Stages& stages, const SetLayout& whole, VkShaderStageFlags stage)
    : stages_(stages), stage_(stage) {
  std::vector<VkDescriptorSetLayoutBinding> plain;
  std::vector<VkDescriptorBindingFlags> flags;
  std::vector<VkMutableDescriptorTypeListEXT> lists;
  uint32_t place = 0;
  for (const Binding& binding : whole.bindings) {
    const uint32_t first = std::exchange(place, place + binding.dynamicOffsets());
    if (!(binding.stages & stage)) continue;
    for (uint32_t i = first; i < place; ++i) offsetPlaces_.push_back(i);
    bindings_.push_back(binding);
    plain.push_back(
        {binding.number, binding.type, binding.count, VK_SHADER_STAGE_COMPUTE_BIT,
         binding.immutableSamplers.empty() ? nullptr : binding.immutableSamplers.data()});
    flags.push_back(binding.flags);
    lists.push_back({countOf(binding.mutableTypes), binding.mutableTypes.data()});
  }
  ChainCopy chain(nullptr);
  if (whole.hasBindingFlags()) {
    auto& flagged = chain.editOrAdd<VkDescriptorSetLayoutBindingFlagsCreateInfo>(kBindingFlags);
    flagged.bindingCount = countOf(flags);
    flagged.pBindingFlags = flags.data();
  }
  if (std::ranges::any_of(lists, &VkMutableDescriptorTypeListEXT::descriptorTypeCount)) {
    auto& listed = chain.editOrAdd<VkMutableDescriptorTypeCreateInfoEXT>(kMutableTypes);
    listed.mutableDescriptorTypeListCount = countOf(lists);
    listed.pMutableDescriptorTypeLists = lists.data();
  }
  cleanup_ = stages.kernels.makeSetLayout({VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           chain.head(), whole.flags, countOf(plain), plain.data()},
                                          handle_);
}

bool KernelSetLayout::has(uint32_t binding) const {
  return std::ranges::binary_search(bindings_, binding, {}, &Binding::number);
}

std::vector<uint32_t> KernelSetLayout::selectOffsets(std::span<const uint32_t> ofWholeSet) const {
  std::vector<uint32_t> offsets;
  offsets.reserve(offsetPlaces_.size());
  for (const uint32_t place : offsetPlaces_) {
    offsets.push_back(place < ofWholeSet.size() ? ofWholeSet[place] : 0);
  }
  return offsets;
}

// Each pool doubles the stock, and is used up at once.
void KernelSetLayout::refill(Stock& stock, const SetAllocation& allocation) {
  std::vector<VkDescriptorPoolSize> sizes;
  uint32_t descriptors = 1;
  uint32_t inlineBlocks = 0;
  for (const Binding& binding : bindings_) {
    const uint32_t each = binding.immutableSamplers.empty() ? 1 : kMostDescriptorsOfSampler;
    sizes.push_back({binding.type, countIn(binding, allocation) * each});
    descriptors += sizes.back().descriptorCount;
    if (binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) ++inlineBlocks;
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
  require(stages_.driver.CreateDescriptorPool(stages_.device.handle, &info, nullptr, &pool));
  Cleanup cleanup = stages_.destroyer(stages_.driver.DestroyDescriptorPool, pool);

  const std::vector layouts(count, handle_);
  const std::vector variableCounts(count, allocation.variableCount);
  const VkDescriptorSetVariableDescriptorCountAllocateInfo variable{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, count,
      variableCounts.data()};
  const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            allocation.variableCount > 0 ? &variable : nullptr,
                                            pool, count, layouts.data()};
  std::vector<VkDescriptorSet> sets(count);
  require(stages_.driver.AllocateDescriptorSets(stages_.device.handle, &request, sets.data()));
  pools_.push_back(std::move(cleanup));
  stock.made += count;
  sets.reserve(stock.made);  // So that giving one back cannot fail.
  stock.free = std::move(sets);
}

KernelSetLayout::Copy KernelSetLayout::copy(VkDescriptorSet source,
                                            const SetAllocation& allocation) {
  // Counts are rounded up, so that there are few stocks.
  SetAllocation rounded{allocation.updatesAfterBind};
  if (!bindings_.empty() && isVariable(bindings_.back())) {
    rounded.variableCount =
        std::min(std::bit_ceil(std::max(allocation.variableCount, 4U)), bindings_.back().count);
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
  for (const Binding& binding : bindings_) {
    const bool isFixed =
        binding.type == VK_DESCRIPTOR_TYPE_SAMPLER && !binding.immutableSamplers.empty();
    if (isFixed || countIn(binding, allocation) == 0) continue;
    copies.push_back({VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, source, binding.number, 0,
                      *copy, binding.number, 0, countIn(binding, allocation)});
  }
  stages_.driver.UpdateDescriptorSets(stages_.device.handle, 0, nullptr, countOf(copies),
                                      copies.data());
  return copy;
}

}  // namespace underpass::layer::stages
