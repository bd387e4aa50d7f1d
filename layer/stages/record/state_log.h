#pragma once

#include <unordered_map>
#include <vector>

#include "layer/stages/record/command.h"

namespace underpass::layer::stages {

// State that the layer's own commands disturb.
bool setsVertexState(const Command& command);
bool setsComputeState(const Command& command);  // Push constants count, whatever their stage.

// Equal for pushes that write the same descriptors.
uint64_t keyOfPush(const Command& push);

// The state commands that still have an effect. Playing them again, in order, restores the state.
class StateLog {
 public:
  void note(const Command& command);
  void clear() { latest_.clear(); }
  // With null, all of them.
  std::vector<const Command*> select(bool (*isWanted)(const Command&)) const;

 private:
  std::unordered_map<uint64_t, std::pair<size_t, const Command*>> latest_;
  size_t count_ = 0;
};

}  // namespace underpass::layer::stages
