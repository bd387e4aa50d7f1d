#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace underpass::layer {

// Finds our state from any dispatchable handle. The loader gives an instance and its physical
// devices one first word, and a device, its queues and its command buffers another.
template <class State>
class DispatchMap {
 public:
  // Never destroyed: applications call Vulkan from their own exit handlers.
  static DispatchMap& global() {
    static auto* map = new DispatchMap;
    return *map;
  }

  State* find(const void* handle) const {
    const std::shared_lock lock(mutex_);
    const auto found = states_.find(keyOf(handle));
    return found == states_.end() ? nullptr : found->second.get();
  }

  void add(const void* handle, std::unique_ptr<State> state) {
    const std::unique_lock lock(mutex_);
    states_[keyOf(handle)] = std::move(state);
  }

  std::unique_ptr<State> take(const void* handle) {
    const std::unique_lock lock(mutex_);
    auto node = states_.extract(keyOf(handle));
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  static const void* keyOf(const void* handle) {
    return handle ? *static_cast<const void* const*>(handle) : nullptr;
  }

  mutable std::shared_mutex mutex_;
  std::unordered_map<const void*, std::unique_ptr<State>> states_;
};

}  // namespace underpass::layer
