#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace underpass::layer {

// A device's command buffers that are being recorded. An application may destroy a pipeline layout
// which their held commands name, and keeping it then is cheaper than a lookup for each command.
class OpenRecordings {
 public:
  void open(const void* buffer) {
    close(buffer);
    const std::lock_guard lock(mutex_);
    kept_[buffer];
  }

  void close(const void* buffer) {
    decltype(kept_)::node_type
        closed;  // Its objects may call the driver, so they outlive the lock.
    const std::lock_guard lock(mutex_);
    closed = kept_.extract(buffer);
  }

  // Until all that are open now have closed.
  void keep(const std::shared_ptr<const void>& object) {
    const std::lock_guard lock(mutex_);
    for (auto& [buffer, objects] : kept_) objects.push_back(object);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, std::vector<std::shared_ptr<const void>>> kept_;
};

}  // namespace underpass::layer
