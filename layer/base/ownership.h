#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace underpass::layer {

// Runs an action when it goes.
class Cleanup {
 public:
  Cleanup() = default;
  explicit Cleanup(std::function<void()> action) : action_(std::move(action)) {}
  Cleanup(Cleanup&& other) noexcept : action_(std::exchange(other.action_, nullptr)) {}
  Cleanup& operator=(Cleanup&& other) noexcept {
    std::swap(action_, other.action_);
    return *this;
  }
  ~Cleanup() {
    if (action_) action_();
  }

 private:
  std::function<void()> action_;
};

// Owns at most one value of each type, so that its own owner need not know them. The latest goes
// first.
class TypeMap {
 public:
  TypeMap() = default;
  TypeMap(TypeMap&&) = default;
  ~TypeMap() { clear(); }

  template <class T>
  T* find() const {
    const auto found = std::ranges::find(values_, &key<T>, &Entry::first);
    return found == values_.end() ? nullptr : static_cast<T*>(found->second.get());
  }

  // Makes it from the arguments if there is none.
  template <class T, class... Arguments>
  T& get(Arguments&&... arguments) {
    if (T* existing = find<T>()) return *existing;
    auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    return *static_cast<T*>(values_.emplace_back(&key<T>, std::move(made)).second.get());
  }

  void clear() {
    while (!values_.empty()) values_.pop_back();
  }

 private:
  using Entry = std::pair<char*, std::shared_ptr<void>>;
  template <class T>
  static inline char key;

  std::vector<Entry> values_;
};

// Values that are made when they are first asked for. No lock is held meanwhile, so threads that
// ask at the same moment each make one, and all but the first are dropped.
template <class Key, class Value>
class OnceMap {
 public:
  template <class Make>
  const Value& get(const Key& key, Make make) const {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = values_.find(key); found != values_.end()) return found->second;
    }
    Value made = make();
    const std::lock_guard lock(mutex_);
    return values_.try_emplace(key, std::move(made)).first->second;
  }

  // Only for values that no thread can still be using. It looks once the map has doubled.
  template <class IsDead>
  void forget(IsDead isDead) const {
    const std::lock_guard lock(mutex_);
    if (values_.size() <= 2 * kept_) return;
    std::erase_if(values_, [&](const auto& entry) { return isDead(entry.second); });
    kept_ = values_.size();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<Key, Value> values_;
  mutable size_t kept_ = 0;
};

}  // namespace underpass::layer
