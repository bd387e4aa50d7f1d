#pragma once

#include "layer/services/prepass/piece.h"

namespace underpass::layer {

// Transform feedback in compute. What is added is recorded in that order.
class Captures {
 public:
  explicit Captures(const Script& script) : script_(script) {}

  // The beginnings and ends that have not been added yet.
  void addMarksBefore(size_t step);
  // `streams` has one for each vertex stream, and `counts` the addresses of their sizes.
  void addDraw(const StoredCommand& draw, std::span<const Primitives> streams,
               std::span<const Address> counts, std::span<const CountingQuery> queries);
  bool isEmpty() const { return tallies_.empty(); }
  void record(Dispatcher& dispatcher, Additions& additions);

 private:
  const Script& script_;
  size_t step_ = 0;
  std::vector<Tally> tallies_;
  // Until the tallies have an address, these have offsets among them.
  Batch<CaptureJob> copies_;
  std::vector<std::pair<Address, Address>> counted_;  // A query, and what it counts.
};

}  // namespace underpass::layer
