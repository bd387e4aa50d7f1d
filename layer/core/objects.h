#pragma once

#include <array>
#include <atomic>
#include <unordered_map>
#include <vector>

#include "common/vk/handle.h"
#include "layer/base/ownership.h"
#include "layer/vk/driver_failure.h"

namespace underpass::layer {

// The layer's one record of a Vulkan object. Each kind derives from it, and names its `kType`.
class Object {
 public:
  virtual ~Object() = default;

  // For what a service keeps of the object. It is made from the arguments the first time.
  template <class T, class... Arguments>
  T& privateData(Arguments&&... arguments) const {
    const std::lock_guard lock(mutex_);
    return privateData_.get<T>(std::forward<Arguments>(arguments)...);
  }

 private:
  mutable std::mutex mutex_;
  mutable TypeMap privateData_;
};

// A device's records, by handle. Safe to use from any thread. A record lives on while anything
// holds it, and one that `ownsHandle` can still be found then.
class Objects {
 public:
  template <class Record, class Handle>
  void add(Handle handle, std::shared_ptr<Record> record, bool ownsHandle = false) {
    add(Record::kType, handleBits(handle), std::move(record), ownsHandle);
  }
  // Null if there is none.
  template <class Record, class Handle>
  std::shared_ptr<Record> find(Handle handle) const {
    return std::static_pointer_cast<Record>(find(Record::kType, handleBits(handle)));
  }
  // The same without a lock, for an object that the application must keep alive during this call.
  template <class Record, class Handle>
  Record* peek(Handle handle) const {
    Object* known = tableOf(Record::kType).recall(Record::kType, handleBits(handle));
    return static_cast<Record*>(known ? known : remember(Record::kType, handleBits(handle)));
  }
  // Call this before destroying the object, since another thread may then get its handle.
  template <class Record, class Handle>
  void release(Handle handle) {
    release(Record::kType, handleBits(handle));
  }

  std::shared_ptr<Object> find(VkObjectType type, uint64_t handle) const;
  // For a record that owns its handle, as it goes.
  void forget(VkObjectType type, uint64_t handle);
  // For the device's end.
  void releaseAll();

 private:
  struct Entry {
    uint64_t handle = 0;  // 0 if the place is free.
    VkObjectType type{};
    bool ownsHandle = false;
    std::weak_ptr<Object> record;
    std::shared_ptr<Object> ofApplication;
  };
  // What was last peeked at with some hash. It is written under the lock, and `version` is odd
  // then.
  struct Recent {
    void set(VkObjectType newType, uint64_t newHandle, Object* newRecord);

    std::atomic<uint32_t> version;
    std::atomic<VkObjectType> type;
    std::atomic<uint64_t> handle;
    std::atomic<Object*> record;
  };
  using Recents = std::array<Recent, 8192>;
  static Recent& recentOf(Recents& all, uint64_t handle) {
    return all[(handle * 0x9E3779B97F4A7C15U >> 32) % all.size()];
  }

  // Commands look their objects up, and a standard map's nodes would cost each three cache misses.
  // So an entry lies at its hash, or in the run of taken places after that. A driver may return the
  // same handle for equal objects.
  struct Table {
    size_t homeOf(uint64_t handle) const;
    size_t after(size_t place) const { return (place + 1) & (entries.size() - 1); }
    template <class Test>
    Entry* find(uint64_t handle, Test test);
    void insert(Entry entry);
    void erase(Entry& entry);

    Object* recall(VkObjectType type, uint64_t handle) const {
      Recents* all = recents.load(std::memory_order_acquire);
      if (!all) return nullptr;
      const Recent& it = recentOf(*all, handle);
      const uint32_t version = it.version;
      Object* record = it.handle == handle && it.type == type ? it.record.load() : nullptr;
      return version % 2 == 0 && it.version == version ? record : nullptr;
    }

    std::atomic<Recents*> recents = nullptr;
    std::unique_ptr<Recents> ownRecents;
    std::mutex mutex;
    std::vector<Entry> entries =
        std::vector<Entry>(4);  // A power of two, at most half of it taken.
    size_t count = 0;
  };

  void add(VkObjectType type, uint64_t handle, std::shared_ptr<Object> record, bool ownsHandle);
  void release(VkObjectType type, uint64_t handle);
  Object* remember(VkObjectType type, uint64_t handle) const;
  Table& tableOf(VkObjectType type) const { return tables_[type % tables_.size()]; }

  mutable std::array<Table, 32> tables_;
};

}  // namespace underpass::layer
