#pragma once

#include "layer/core/command_buffer.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {

// A kernel is a compute shader, and sees only bindings that are visible to compute. Adding compute
// to the application's bindings could take its layouts past the limits of a stage. So a kernel gets
// copies of the sets, with only the bindings of its own stage, and those always fit.

// What a copy must know of a set, beyond its layout.
struct SetAllocation {
  bool updatesAfterBind = false;  // Its pool's flag.
  uint32_t variableCount = 0;
};

// The bindings of a set that one stage sees, for compute alone. It owns the copies. All its
// functions throw DriverFailure.
class KernelSetLayout : public std::enable_shared_from_this<KernelSetLayout> {
 public:
  // When it goes, the set is free for another copy.
  using Copy = std::shared_ptr<const VkDescriptorSet>;

  // Null if this stage and compute see the same bindings, so that its kernel needs no copy.
  static std::shared_ptr<KernelSetLayout> of(const Device& device, const SetLayout& whole,
                                             VkShaderStageFlags stage);
  KernelSetLayout(const Device& device, const SetLayout& whole, VkShaderStageFlags stage);

  VkDescriptorSetLayout handle() const { return own_->handle; }
  VkShaderStageFlags stage() const { return stage_; }
  bool has(uint32_t binding) const;
  std::vector<uint32_t> selectOffsets(std::span<const uint32_t> ofWholeSet) const;
  Copy copy(VkDescriptorSet source, const SetAllocation& allocation);

 private:
  struct Stock {
    std::vector<VkDescriptorSet> free;
    uint32_t made = 0;
  };

  void refill(Stock& stock, const SetAllocation& allocation);

  const Device& device_;
  VkShaderStageFlags stage_;
  std::shared_ptr<const SetLayout> own_;
  std::vector<uint32_t> offsetPlaces_;  // Among those of the whole set.
  std::mutex mutex_;
  std::map<std::pair<bool, uint32_t>, Stock> stocks_;  // By allocation.
  std::vector<Cleanup> pools_;
};

// A copy of a bound set, which lasts until the next recording.
VkDescriptorSet copyOfSet(CommandBuffer& buffer, VkDescriptorSet set, KernelSetLayout& layout);

}  // namespace underpass::layer
