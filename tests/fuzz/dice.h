#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace underpass::test {

// Random choices that are the same on every platform, and cheap to seed. This is SplitMix64.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint32_t word() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<uint32_t>(bits >> 32);
  }
  uint32_t below(size_t count) { return word() % count; }
  bool oneIn(size_t count) { return below(count) == 0; }

  template <class Range>
  auto among(const Range& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <class T>
  T among(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace underpass::test
