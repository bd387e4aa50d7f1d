#include "layer/services/prepass/captures.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kTally[] = {
#include "layer/services/prepass/kernels/tally.comp.inc"
};
constexpr uint32_t kCapture[] = {
#include "layer/services/prepass/kernels/capture.comp.inc"
};

// Lavapipe ends a shader's loops after 65,535 turns in all.
constexpr size_t kTalliesInDispatch = 2048;

}  // namespace

void Captures::addMarksBefore(size_t step) {
  for (; step_ < step && !script_.captureMarks.empty(); ++step_) {
    if (const Tally* mark = script_.steps[step_].captureMark) tallies_.push_back(*mark);
  }
}

void Captures::addDraw(const StoredCommand& draw, std::span<const Primitives> streams,
                       std::span<const Address> counts, std::span<const CountingQuery> queries) {
  const Address own = tallies_.size() * sizeof(Tally);
  std::ranges::copy(counts, tallies_.emplace_back(draw.tally.value()).places);
  const StreamShape shape = draw.plan().last();
  for (uint32_t i = 0; i < streams.size() && draw.captureCount > 0; ++i) {
    copies_.add(
        {streams[i].stream, own, draw.captures, draw.captureCount, i, shape.slots, shape.corners},
        streams[i].count * shape.corners);
  }
  for (const auto& [pool, query, stream] : queries) {
    if (pool->type != VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT || stream >= streams.size())
      continue;
    counted_.emplace_back(pool->addressOf(query),
                          own + offsetof(Tally, captured) + stream * sizeof(uint));
  }
}

void Captures::record(Dispatcher& dispatcher, Additions& additions) {
  if (tallies_.empty()) return;
  const Address tallies = upload(dispatcher.buffer, tallies_).address;
  for (size_t first = 0; first < tallies_.size(); first += kTalliesInDispatch) {
    const auto count = static_cast<uint>(std::min(tallies_.size() - first, kTalliesInDispatch));
    Batch<TallyJob> batch;
    batch.add({tallies + first * sizeof(Tally), script_.captureOffsets, count}, 1);
    dispatcher.nextPhase();
    dispatcher.run(Helper{"tally", kTally}, batch);
  }
  for (CaptureJob& job : copies_.jobs) job.tally += tallies;
  dispatcher.nextPhase();
  dispatcher.run(Helper{"capture", kCapture}, std::exchange(copies_, {}));
  for (const auto& [query, count] : std::exchange(counted_, {})) {
    additions.addStored(query, tallies + count);
  }
  tallies_.clear();
}

}  // namespace underpass::layer
