#pragma once

#include "layer/core/command_buffer.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {

// An emulated stage runs as a compute or vertex shader, which sees only its own bindings. Making
// more visible in the application's layouts could take them past the limits of a stage. So it gets
// copies of the sets, in layouts that are known to fit.

// The shader of stage `from` runs in `to`. In compute it runs alone.
struct StageMove {
  VkShaderStageFlags from;
  VkShaderStageFlags to;
};

// What a copy must know of a set, beyond its layout.
struct SetAllocation {
  bool updatesAfterBind = false;  // Its pool's flag.
  uint32_t variableCount = 0;
};

// A set layout, as a stage that has moved needs it. It owns the copies. All its
// functions throw DriverFailure.
class StageSetLayout : public std::enable_shared_from_this<StageSetLayout> {
 public:
  // When it goes, the set is free for another copy.
  using Copy = std::shared_ptr<const VkDescriptorSet>;

  // Null if the application's own will do.
  static std::shared_ptr<StageSetLayout> of(const Device& device, const SetLayout& whole,
                                            StageMove move);
  // One that is defined as the application's is.
  static std::shared_ptr<StageSetLayout> alike(const Device& device, const SetLayout& whole);
  StageSetLayout(const Device& device, const SetLayout& whole, StageMove move);

  VkDescriptorSetLayout handle() const { return own_->handle; }
  StageMove move() const { return move_; }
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
  StageMove move_;
  std::shared_ptr<const SetLayout> own_;
  std::vector<uint32_t> offsetPlaces_;  // Among those of the whole set.
  std::mutex mutex_;
  std::map<std::pair<bool, uint32_t>, Stock> stocks_;  // By allocation.
  std::vector<Cleanup> pools_;
};

SetAllocation allocationOf(const Device& device, VkDescriptorSet set);
// A copy of a bound set, which lasts until the next recording.
VkDescriptorSet copyOfSet(CommandBuffer& buffer, VkDescriptorSet set, StageSetLayout& layout);

}  // namespace underpass::layer
