#include "layer/core/objects.h"

namespace underpass::layer {

void Objects::add(VkObjectType type, uint64_t handle, std::shared_ptr<Object> record,
                  bool ownsHandle) {
  Entry entry{type, ownsHandle, record, std::move(record)};
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  table.entries.emplace(handle, std::move(entry));
}

std::shared_ptr<Object> Objects::find(VkObjectType type, uint64_t handle) const {
  const Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  for (auto [it, end] = table.entries.equal_range(handle); it != end; ++it) {
    if (it->second.type != type) continue;
    if (std::shared_ptr<Object> record = it->second.record.lock()) return record;
  }
  return nullptr;
}

void Objects::release(VkObjectType type, uint64_t handle) {
  std::shared_ptr<Object> released;  // Its destructor may call the driver, so it outlives the lock.
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  for (auto [it, end] = table.entries.equal_range(handle); it != end; ++it) {
    if (it->second.type != type || !it->second.ofApplication) continue;
    released = std::move(it->second.ofApplication);
    if (!it->second.ownsHandle) table.entries.erase(it);
    return;
  }
}

void Objects::forget(VkObjectType type, uint64_t handle) {
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  for (auto [it, end] = table.entries.equal_range(handle); it != end;) {
    it = it->second.record.expired() ? table.entries.erase(it) : std::next(it);
  }
}

void Objects::releaseAll() {
  std::vector<std::shared_ptr<Object>> released;
  for (Table& table : tables_) {
    for (auto& [handle, entry] : table.entries) released.push_back(std::move(entry.ofApplication));
  }
}

}  // namespace underpass::layer
