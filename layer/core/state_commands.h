#pragma once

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

 private:
  std::unordered_map<uint64_t, std::pair<size_t, const Command*>> latest_;  // With their order.
  size_t count_ = 0;
};

// Equal for pushes that write the same descriptors.
uint64_t keyOfPush(const cmd::PushDescriptorSet& push);

}  // namespace underpass::layer
