#include "layer/core/objects.h"

namespace underpass::layer {

size_t Objects::Table::homeOf(uint64_t handle) const {
  return static_cast<size_t>(handle * 0x9E3779B97F4A7C15U >> 32) & (entries.size() - 1);
}

template <class Test>
Objects::Entry* Objects::Table::find(uint64_t handle, Test test) {
  for (size_t i = homeOf(handle); entries[i].handle != 0; i = after(i)) {
    if (entries[i].handle == handle && test(entries[i])) return &entries[i];
  }
  return nullptr;
}

void Objects::Table::insert(Entry entry) {
  auto place = [&](Entry& it) {
    size_t i = homeOf(it.handle);
    while (entries[i].handle != 0) i = after(i);
    entries[i] = std::move(it);
  };
  if (2 * (count + 1) > entries.size()) {
    for (Entry& it : std::exchange(entries, std::vector<Entry>(2 * entries.size()))) {
      if (it.handle != 0) place(it);
    }
  }
  place(entry);
  ++count;
}

// The later entries of its run move up, unless that would take one before its home.
void Objects::Table::erase(Entry& entry) {
  auto gap = static_cast<size_t>(&entry - entries.data());
  for (size_t i = after(gap); entries[i].handle != 0; i = after(i)) {
    const size_t mask = entries.size() - 1;
    if (((i - homeOf(entries[i].handle)) & mask) < ((i - gap) & mask)) continue;
    entries[std::exchange(gap, i)] = std::move(entries[i]);
  }
  entries[gap] = {};
  --count;
}

void Objects::add(VkObjectType type, uint64_t handle, std::shared_ptr<Object> record,
                  bool ownsHandle) {
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  table.insert({handle, type, ownsHandle, record, std::move(record)});
}

std::shared_ptr<Object> Objects::find(VkObjectType type, uint64_t handle) const {
  std::shared_ptr<Object> record;
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  table.find(handle,
             [&](const Entry& it) { return it.type == type && (record = it.record.lock()); });
  return record;
}

void Objects::Recent::set(VkObjectType newType, uint64_t newHandle, Object* newRecord) {
  ++version;
  type = newType;
  handle = newHandle;
  record = newRecord;
  ++version;
}

Object* Objects::remember(VkObjectType type, uint64_t handle) const {
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  const Entry* entry =
      table.find(handle, [&](const Entry& it) { return it.type == type && it.ofApplication; });
  if (!entry) return nullptr;
  if (!table.ownRecents) table.recents = (table.ownRecents = std::make_unique<Recents>()).get();
  recentOf(*table.ownRecents, handle).set(type, handle, entry->ofApplication.get());
  return entry->ofApplication.get();
}

void Objects::release(VkObjectType type, uint64_t handle) {
  std::shared_ptr<Object> released;  // Its destructor may call the driver, so it outlives the lock.
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  Entry* entry =
      table.find(handle, [&](const Entry& it) { return it.type == type && it.ofApplication; });
  if (!entry) return;
  released = std::move(entry->ofApplication);
  if (table.ownRecents) recentOf(*table.ownRecents, handle).set({}, 0, nullptr);
  if (!entry->ownsHandle) table.erase(*entry);
}

void Objects::forget(VkObjectType type, uint64_t handle) {
  Table& table = tableOf(type);
  const std::lock_guard lock(table.mutex);
  while (Entry* entry = table.find(handle, [](const Entry& it) { return it.record.expired(); })) {
    table.erase(*entry);
  }
}

void Objects::releaseAll() {
  std::vector<std::shared_ptr<Object>> released;
  for (Table& table : tables_) {
    for (Entry& entry : table.entries) released.push_back(std::move(entry.ofApplication));
  }
}

}  // namespace underpass::layer
