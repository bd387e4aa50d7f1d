#pragma once

#include <compare>

#include "passes/geometry/count_emits.h"
#include "passes/geometry/values.h"

namespace underpass::passes::geometry {

// A small sorted map. What it does not hold is unknown.
class Bindings {
 public:
  using Entry = std::pair<uint32_t, Value>;

  const std::vector<Entry>& entries() const { return entries_; }
  Value operator[](uint32_t key) const;
  void set(uint32_t key, Value value);
  void forget(const std::vector<uint32_t>& sortedKeys);

  // Keeps the keys that both have, with `combine` of their values where those differ.
  template <class Combine>
  void intersect(const Bindings& other, const Combine& combine) {
    for (auto& [key, value] : entries_) {
      const Value theirs = other[key];
      if (theirs != value) value = theirs == kUnknown ? kUnknown : combine(value, theirs);
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.second == kUnknown; });
  }

  auto operator<=>(const Bindings&) const = default;

 private:
  std::vector<Entry> entries_;
};

// What has been emitted so far.
class Tally {
 public:
  explicit Tally(size_t streams) : streams_(streams) {}

  size_t streamCount() const { return streams_.size(); }
  void emit(size_t stream, ir::Word verticesPerPrimitive);
  void endPrimitive(size_t stream) { streams_[stream].stripLengths = 1; }
  void join(const Tally& other);
  EmitCounts counts() const;

  auto operator<=>(const Tally&) const = default;

 private:
  struct Stream {
    std::optional<ir::Word> vertices = 0;
    std::optional<ir::Word> primitives = 0;
    // A bit for each length that the open strip may have. The length at which the next vertex
    // completes a primitive stands for all longer ones too.
    unsigned stripLengths = 1;

    auto operator<=>(const Stream&) const = default;
  };

  std::vector<Stream> streams_;
  std::optional<ir::Word> total_ = 0;
};

// What holds for one or more ways through the shader, up to some instruction.
struct Path {
  Tally tally;
  Bindings results;  // Of the current function's instructions, by id.
  Bindings memory;   // By the variable's id.
  Bindings facts;    // The scalars that the branches taken show symbols to be.

  // What copying or comparing it costs.
  size_t cost() const;
  void assume(Values& values, Value condition, bool holds);
  // The scalar that the facts give for `value`, or else `value`.
  Value refine(Values& values, Value value) const;
  // Makes it hold for `other` too. Repeating this soon stops changing it.
  void widen(Values& values, const Path& other);

  bool operator==(const Path&) const = default;
};

// The paths that wait at one place. They stay apart while they differ in counts or numbers, since a
// later branch may even them out, but only up to a limit.
class PathSet {
 public:
  static constexpr size_t kMaxPaths = 32;

  void add(Values& values, WorkBudget& budget, Path path);
  size_t arrivals() const { return arrivals_; }
  std::vector<Path> take() { return std::move(paths_); }

 private:
  std::vector<Path> paths_;
  size_t arrivals_ = 0;
};

}  // namespace underpass::passes::geometry
