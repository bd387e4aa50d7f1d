#include "layer/parts/lifetimes.h"

namespace underpass::layer {

Lifetimes::Hold Lifetimes::hold(VkObjectType type, uint64_t handle) {
  if (handle == 0) return nullptr;
  const Key key{type, handle};
  {
    const std::lock_guard lock(mutex_);
    ++held_[key].holds;
  }
  return {nullptr, [this, key](void*) { release(key); }};
}

void Lifetimes::whenFree(VkObjectType type, uint64_t handle, std::function<void()> destroy) {
  std::unique_lock lock(mutex_);
  if (const auto found = held_.find({type, handle}); found != held_.end()) {
    return found->second.waiting.push_back(std::move(destroy));
  }
  lock.unlock();
  destroy();
}

void Lifetimes::release(const Key& key) {
  std::unique_lock lock(mutex_);
  const auto found = held_.find(key);
  if (--found->second.holds > 0) return;
  const auto node = held_.extract(found);
  lock.unlock();
  for (const auto& destroy : node.mapped().waiting) destroy();
}

}  // namespace underpass::layer
