#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

namespace underpass::layer {

// Our data for a device's objects of one type. A driver may return the same handle for equal
// objects, so creations are counted. The data lives on while anyone still holds it.
template <class Handle, class Data>
class ObjectTable {
 public:
  void add(Handle handle, std::shared_ptr<Data> data) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[handle];
    entry.data = std::move(data);
    ++entry.count;
  }

  void replace(Handle handle, std::shared_ptr<Data> data) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(handle); found != entries_.end()) {
      found->second.data = std::move(data);
    }
  }

  // Call this before destroying the object, since another thread may then get its handle.
  void remove(Handle handle) {
    typename Entries::node_type
        last;  // Its destructor may call the driver, so it outlives the lock.
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    if (found != entries_.end() && --found->second.count == 0) last = entries_.extract(found);
  }

  // For the device's end, when no other thread can use it.
  void clear() { entries_.clear(); }

  std::shared_ptr<Data> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : found->second.data;
  }

 private:
  struct Entry {
    std::shared_ptr<Data> data;
    size_t count = 0;
  };

  using Entries = std::unordered_map<Handle, Entry>;

  mutable std::mutex mutex_;
  Entries entries_;
};

}  // namespace underpass::layer
