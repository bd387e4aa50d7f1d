#include "passes/geometry/path.h"

#include <algorithm>

namespace underpass::passes::geometry {
namespace {

using Kind = Values::Kind;

constexpr size_t kMaxAlikeWhenThrifty = 4;
constexpr size_t kMaxFacts = 64;
// How many parts of a compound condition are looked at.
constexpr size_t kMaxConditionParts = 16;

void increment(std::optional<ir::Word>& count) {
  if (count) ++*count;
}

void joinCount(std::optional<ir::Word>& count, const std::optional<ir::Word>& other) {
  if (count != other) count.reset();
}

bool differInNumbers(const Values& values, const Bindings& a, const Bindings& b) {
  return std::ranges::any_of(a.entries(), [&](const Bindings::Entry& entry) {
    const Value other = b[entry.first];
    return other != entry.second && other != kUnknown && !values.is(other, Kind::Symbol) &&
           !values.is(entry.second, Kind::Symbol);
  });
}

template <class Combine>
void joinPaths(Path& path, const Path& other, const Combine& combine) {
  path.tally.join(other.tally);
  path.results.intersect(other.results, combine);
  path.memory.intersect(other.memory, combine);
  path.facts.intersect(other.facts, [](Value, Value) { return kUnknown; });
}

// Unlike widening, this names what differs, so that later branches on it can be related.
void merge(Values& values, WorkBudget& budget, Path& path, const Path& other) {
  budget.spend(path.cost());
  joinPaths(path, other, [&](Value a, Value b) {
    const Value common = values.join(a, b);
    return common == kUnknown ? values.fresh() : common;
  });
}

}  // namespace

Value Bindings::operator[](uint32_t key) const {
  const auto found = std::ranges::lower_bound(entries_, key, {}, &Entry::first);
  return found != entries_.end() && found->first == key ? found->second : kUnknown;
}

void Bindings::set(uint32_t key, Value value) {
  const auto found = std::ranges::lower_bound(entries_, key, {}, &Entry::first);
  if (found == entries_.end() || found->first != key) {
    if (value != kUnknown) entries_.emplace(found, key, value);
  } else if (value == kUnknown) {
    entries_.erase(found);
  } else {
    found->second = value;
  }
}

void Bindings::forget(const std::vector<uint32_t>& sortedKeys) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return std::ranges::binary_search(sortedKeys, entry.first);
  });
}

void Tally::emit(size_t stream, ir::Word verticesPerPrimitive) {
  Stream& counts = streams_[stream];
  increment(total_);
  increment(counts.vertices);
  const unsigned completing = 1U << (verticesPerPrimitive - 1);
  if (counts.stripLengths == completing) {
    increment(counts.primitives);
  } else if (counts.stripLengths & completing) {
    counts.primitives.reset();
  }
  counts.stripLengths =
      (counts.stripLengths & ~completing) << 1 | (counts.stripLengths & completing);
}

void Tally::join(const Tally& other) {
  joinCount(total_, other.total_);
  for (size_t i = 0; i < streams_.size(); ++i) {
    joinCount(streams_[i].vertices, other.streams_[i].vertices);
    joinCount(streams_[i].primitives, other.streams_[i].primitives);
    streams_[i].stripLengths |= other.streams_[i].stripLengths;
  }
}

EmitCounts Tally::counts() const {
  EmitCounts counts{.totalVertices = total_};
  for (const Stream& stream : streams_) {
    counts.streams.push_back({stream.vertices, stream.primitives});
  }
  return counts;
}

size_t Path::cost() const {
  const size_t entries =
      results.entries().size() + memory.entries().size() + facts.entries().size();
  return tally.streamCount() + entries / 4;
}

void Path::assume(Values& values, Value condition, bool holds) {
  std::vector<std::pair<Value, bool>> parts{{condition, holds}};
  for (size_t i = 0; i < parts.size() && i < kMaxConditionParts; ++i) {
    const auto [part, truth] = parts[i];
    if (!values.is(part, Kind::Symbol) || facts.entries().size() >= kMaxFacts) continue;
    if (const auto negated = values.operandsOf(part, spv::OpLogicalNot); !negated.empty()) {
      parts.emplace_back(negated[0], !truth);
      continue;
    }
    facts.set(part, values.scalar(truth));
    for (const Value side : values.operandsOf(part, truth ? spv::OpLogicalAnd : spv::OpLogicalOr)) {
      parts.emplace_back(side, truth);
    }
    if (const auto sides = values.operandsOf(part, spv::OpIEqual); truth && !sides.empty()) {
      if (values.bits(sides[0])) facts.set(sides[1], sides[0]);
      if (values.bits(sides[1])) facts.set(sides[0], sides[1]);
    }
  }
}

Value Path::refine(Values& values, Value value) const {
  const std::span<const Value> negated = values.operandsOf(value, spv::OpLogicalNot);
  const Value fact = facts[negated.empty() ? value : negated[0]];
  if (fact == kUnknown) return value;
  return negated.empty() ? fact : values.negation(fact);
}

void Path::widen(Values& values, const Path& other) {
  joinPaths(*this, other, [&](Value a, Value b) { return values.join(a, b); });
}

void PathSet::add(Values& values, WorkBudget& budget, Path path) {
  ++arrivals_;
  budget.spend(path.cost() + paths_.size() / 8);
  size_t alike = 0;
  for (Path& other : paths_) {
    if (other.tally != path.tally) continue;
    ++alike;
    budget.spend(path.cost());
    if (differInNumbers(values, path.memory, other.memory) ||
        differInNumbers(values, path.results, other.results)) {
      continue;
    }
    merge(values, budget, other, path);
    return;
  }
  paths_.push_back(std::move(path));
  // Paths with equal counts are the dear ones to compare, and seldom worth it for long.
  const bool isThrifty = budget.spent() > budget.limit() / 8;
  if (paths_.size() <= kMaxPaths && (!isThrifty || alike < kMaxAlikeWhenThrifty)) return;

  // Numbers are given up first, and counts only if that is not enough.
  std::vector<Path> fewer;
  for (Path& next : paths_) {
    const auto same = std::ranges::find(fewer, next.tally, &Path::tally);
    if (same == fewer.end()) {
      fewer.push_back(std::move(next));
    } else {
      merge(values, budget, *same, next);
    }
  }
  if (fewer.size() > kMaxPaths) {
    for (; fewer.size() > 1; fewer.pop_back()) merge(values, budget, fewer.front(), fewer.back());
  }
  paths_ = std::move(fewer);
}

}  // namespace underpass::passes::geometry
