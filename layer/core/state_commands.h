#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "layer/vk/command.h"

namespace underpass::layer {

// The state commands that still have an effect.
class StateCommands {
 public:
  void follow(const Command& command);
  // Playing them again, in this order, restores the state.
  std::vector<const Command*> list() const;
  // The graphics pipeline before the last, or null. A driver may ignore a bind of the pipeline that
  // it has, and so keep dynamic state that the pipeline fixes. Binding this one first prevents
  // that.
  const Command* earlierPipeline() const { return pipelines_[1]; }

 private:
  std::array<const cmd::BindPipeline*, 2> pipelines_{};
  std::unordered_map<uint64_t, std::pair<size_t, const Command*>> latest_;  // With their order.
  size_t count_ = 0;
};

// Equal for pushes that write the same descriptors.
uint64_t keyOfPush(const cmd::PushDescriptorSet& push);

}  // namespace underpass::layer
