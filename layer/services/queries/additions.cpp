#include "layer/services/queries/queries.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kAddCounts[] = {
#include "layer/services/queries/add_counts.comp.inc"
};

constexpr size_t kMostInJob = 1 << 20;

}  // namespace

void Additions::add(Address target, uint64_t count) {
  if (target != 0 && count != 0) known_[target] += count;
}

void Additions::addStored(Address target, Address source, bool isWide) {
  if (target != 0) stored_.push_back({target, source, isWide});
}

void Additions::record(Dispatcher& dispatcher) {
  for (const auto& [target, count] : std::exchange(known_, {})) {
    addStored(target, upload(dispatcher.buffer, count).address, true);
  }
  if (stored_.empty()) return;
  const BufferPlace list = upload(dispatcher.buffer, stored_);
  Batch<AdditionJob> batch;
  for (size_t first = 0; first < stored_.size(); first += kMostInJob) {
    const auto count = static_cast<uint32_t>(std::min(stored_.size() - first, kMostInJob));
    batch.add({list.address + first * sizeof(Addition), count}, count);
  }
  stored_.clear();
  dispatcher.nextPhase();
  dispatcher.run(Helper{"add_counts", kAddCounts}, batch);
}

}  // namespace underpass::layer
