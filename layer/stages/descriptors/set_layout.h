#pragma once

#include <map>
#include <span>

#include "layer/stages/objects.h"

// A kernel is a compute shader, and sees only bindings that are visible to compute. Adding compute
// to the application's bindings could take its layouts past the limits of a stage. So a kernel gets
// copies of the sets, with only the bindings of its own stage, and those always fit.
namespace underpass::layer::stages {

struct Stages;
class KernelSetLayout;

// The driver's lives as long as this.
class SetLayout {
 public:
  struct Binding {
    uint32_t number;
    VkDescriptorType type;
    uint32_t count;
    VkShaderStageFlags stages;
    VkDescriptorBindingFlags flags = 0;
    std::vector<VkSampler> immutableSamplers;
    std::vector<VkDescriptorType> mutableTypes;

    uint32_t dynamicOffsets() const;
  };

  SetLayout(VkDescriptorSetLayout handle, Cleanup cleanup,
            const VkDescriptorSetLayoutCreateInfo& info);

  // Whether this stage and compute see the same bindings, so that its kernel needs no copy.
  bool suitsKernelOf(VkShaderStageFlags stage) const;
  // Null if it suits that kernel. Throws DriverFailure.
  std::shared_ptr<KernelSetLayout> forKernelOf(VkShaderStageFlags stage, Stages& stages) const;
  // Then its sets can change while they are bound, or be very large.
  bool hasBindingFlags() const;

  const VkDescriptorSetLayout handle;
  const VkDescriptorSetLayoutCreateFlags flags;
  std::vector<Binding> bindings;  // By number, without the empty ones.
  uint32_t dynamicOffsets = 0;
  uint64_t signature = 0;  // Equal for layouts that are defined alike.

 private:
  bool looksAlike(VkShaderStageFlags stage, VkShaderStageFlags other) const;

  Cleanup cleanup_;
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<KernelSetLayout>> ofKernels_;
};

// What a copy must know of a set, beyond its layout.
struct SetAllocation {
  bool updatesAfterBind = false;  // Its pool's flag.
  uint32_t variableCount = 0;
};

// The bindings of a set that one stage sees, for compute alone. It owns the copies.
class KernelSetLayout : public std::enable_shared_from_this<KernelSetLayout> {
 public:
  // When it goes, the set is free for another copy.
  using Copy = std::shared_ptr<const VkDescriptorSet>;

  KernelSetLayout(Stages& stages, const SetLayout& whole, VkShaderStageFlags stage);

  VkDescriptorSetLayout handle() const { return handle_; }
  VkShaderStageFlags stage() const { return stage_; }
  bool has(uint32_t binding) const;
  std::vector<uint32_t> selectOffsets(std::span<const uint32_t> ofWholeSet) const;
  // Throws DriverFailure.
  Copy copy(VkDescriptorSet source, const SetAllocation& allocation);

 private:
  struct Stock {
    std::vector<VkDescriptorSet> free;
    uint32_t made = 0;
  };

  void refill(Stock& stock, const SetAllocation& allocation);

  Stages& stages_;
  VkShaderStageFlags stage_;
  std::vector<SetLayout::Binding> bindings_;
  std::vector<uint32_t> offsetPlaces_;  // Among those of the whole set.
  VkDescriptorSetLayout handle_ = VK_NULL_HANDLE;
  Cleanup cleanup_;
  std::mutex mutex_;
  std::map<std::pair<bool, uint32_t>, Stock> stocks_;  // By allocation.
  std::vector<Cleanup> pools_;
};

}  // namespace underpass::layer::stages
