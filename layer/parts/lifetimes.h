#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace underpass::layer {

// Applications may destroy layouts and render passes once a library or shader object exists. We may
// still have to compile with them, so that is put off.
class Lifetimes {
 public:
  using Hold = std::shared_ptr<void>;

  // The object lives while the result does.
  Hold hold(VkObjectType type, uint64_t handle);
  // Calls `destroy` now, or when the last hold goes.
  void whenFree(VkObjectType type, uint64_t handle, std::function<void()> destroy);

 private:
  using Key = std::pair<VkObjectType, uint64_t>;
  struct Entry {
    size_t holds = 0;
    std::vector<std::function<void()>> waiting;  // A driver may give equal objects one handle.
  };

  void release(const Key& key);

  std::mutex mutex_;
  std::map<Key, Entry> held_;
};

}  // namespace underpass::layer
