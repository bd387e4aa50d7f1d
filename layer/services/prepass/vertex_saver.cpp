#include "layer/services/prepass/vertex_saver.h"

#include <cstring>

namespace underpass::layer {
namespace {

constexpr uint32_t kSave[] = {
#include "layer/services/prepass/kernels/save.comp.inc"
};

size_t wordsOfPrimitive(const PrepassPlan& plan) {
  return size_t{4} * plan.last().slots * plan.drawnCorners();
}

// How many more primitives of the draw are kept.
uint32_t roomIn(const SavedVertices& draw) {
  const auto kept = static_cast<uint32_t>(draw.words.size() / wordsOfPrimitive(draw.plan));
  return SavedVertices::kMostVertices / draw.plan.drawnCorners() - kept;
}

}  // namespace

void VertexSaver::open(const StoredCommand& draw) {
  if (!draw.savesVertices || draws_.contains(&draw)) return;
  if (const uint32_t number = draw.observer->numberSavedDraw()) {
    draws_.emplace(&draw, SavedVertices{draw.plan(), number});
  }
}

void VertexSaver::add(const Piece& piece, const Primitives& primitives) {
  const auto found = draws_.find(piece.draw);
  if (found == draws_.end()) return;
  SavedVertices& draw = found->second;
  const uint32_t most = std::min(primitives.count, roomIn(draw));
  const Copy& copy = copies_.emplace_back(Copy{
      draw, totalOf(buffer_, primitives),
      most == 0 ? BufferPlace{} : reserveUpload(buffer_, 4 * wordsOfPrimitive(draw.plan) * most),
      most});
  const uint32_t corners = draw.plan.drawnCorners();
  jobs_.add({primitives.stream, copy.total.address, copy.records.address, most, corners,
             draw.plan.last().slots},
            most * corners);
}

bool VertexSaver::record(Dispatcher& dispatcher) {
  if (copies_.empty()) return false;
  dispatcher.nextPhase();
  dispatcher.run(Helper{"save", kSave}, std::exchange(jobs_, {}));
  return true;
}

void VertexSaver::collect() {
  for (const auto& [draw, place, records, most] : std::exchange(copies_, {})) {
    Total total{};
    std::memcpy(&total, place.bytes, sizeof total);
    draw.primitives += total.primitives;
    const auto* words = reinterpret_cast<const uint32_t*>(records.bytes);
    const size_t count =
        std::min({total.primitives, most, roomIn(draw)}) * wordsOfPrimitive(draw.plan);
    draw.words.insert(draw.words.end(), words, words + count);
  }
}

void VertexSaver::finish() const {
  for (const auto& [command, vertices] : draws_) command->observer->save(vertices);
}

}  // namespace underpass::layer
