#include "layer/services/prepass/patch_level.h"

#include "layer/services/prepass/tessellation_levels.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kTessellate[] = {
#include "layer/services/prepass/kernels/tessellate.comp.inc"
};

constexpr uint64_t kWord = 4;
constexpr uint64_t kSlot = 16;
constexpr uint32_t kPointMode = 4;  // Above the domain, in the kernel's constant.

uint64_t bytesOf(const PrepassPlan& plan, uint64_t vertices, uint64_t primitives) {
  const auto [slots, corners] = plan.tessellation.value().output;
  return kSlot * vertices * slots + kWord * primitives * (corners + (plan.geometry ? 1 : 0));
}

}  // namespace

void PatchLevel::keep(const Piece& piece) {
  if (pieces_.empty()) rounds_.enterCompute(piece.step);
  pieces_.push_back(piece);
}

void PatchLevel::add(const Piece& piece) {
  const PrepassPlan& plan = piece.draw->plan();
  if (!plan.tessellation) return keep(piece);
  std::vector<RoundedPatch> patches(piece.primitives.count);
  uint64_t left = 0;
  for (size_t i = 0; i < patches.size(); ++i) {
    std::array<float, 6> levels{};
    std::memcpy(levels.data(), piece.levels + i * kLevelBytes, sizeof levels);
    patches[i] = roundPatch(*plan.tessellation, levels);
    left += bytesOf(plan, patches[i].vertices, patches[i].primitives);
  }
  std::vector<PatchRow> rows;
  for (uint32_t next = 0; left > 0;) {
    while (patches[next].vertices == 0) ++next;
    const uint32_t first = next;
    const uint64_t room =
        scratch_.room(bytesOf(plan, patches[first].vertices, patches[first].primitives), left);
    if (room == 0) {
      flush();
      continue;
    }
    rows.clear();
    PatchRow end{};
    for (; next < patches.size(); ++next) {
      const uint32_t vertices = end.firstVertex + patches[next].vertices;
      const uint32_t primitives = end.firstPrimitive + patches[next].primitives;
      if (vertices > kMostVerticesInJob || bytesOf(plan, vertices, primitives) > room) break;
      PatchRow& row = rows.emplace_back(patches[next].row);
      row.firstVertex = std::exchange(end.firstVertex, vertices);
      row.firstPrimitive = std::exchange(end.firstPrimitive, primitives);
      row.id = piece.job.firstPrimitive + next % piece.job.primitives;
    }
    rows.push_back(end);
    left -= bytesOf(plan, end.firstVertex, end.firstPrimitive);
    addPatches(piece, first, rows);
  }
}

void PatchLevel::addPatches(Piece piece, uint32_t first, const std::vector<PatchRow>& rows) {
  const PrepassPlan& plan = piece.draw->plan();
  const TessellationPlan& own = plan.tessellation.value();
  Primitives& made =
      piece.primitives = {.vertices = rows.back().firstVertex, .count = rows.back().firstPrimitive};
  made.stream.records = scratch_.take(kSlot * made.vertices * own.output.slots).address;
  made.indices = scratch_.take(kWord * made.count * own.output.corners);
  made.stream.indices = made.indices.address;
  if (plan.geometry) made.stream.ids = scratch_.take(kWord * made.count).address;
  keep(piece);

  StageJob job = piece.job;
  job.target = made.stream;
  job.table = upload(rounds_.buffer, rows).address;
  job.patches += kSlot * first * own.patchSlots;
  job.levels += kLevelBytes * first;
  job.count = made.vertices;
  tessellators_[own.domain | (own.output.corners == 1 ? kPointMode : 0)].add(
      {job.table, made.stream, static_cast<uint>(rows.size() - 1), own.output.slots,
       job.assembly.flags, plan.geometry.has_value()},
      std::max(made.vertices, made.count), kGroupSize * kTessellatorBatch);
  evaluation_.add(*piece.draw, job, job.count);
  rounds_.addStatistic(*piece.draw,
                       VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_EVALUATION_SHADER_INVOCATIONS_BIT,
                       job.count);
}

void PatchLevel::flush() {
  rounds_.dispatcher.nextPhase();
  for (const auto& [kind, batch] : std::exchange(tessellators_, {})) {
    rounds_.dispatcher.run(Helper{"tessellate", kTessellate, kind}, batch);
  }
  rounds_.runShader(spv::ExecutionModelTessellationEvaluation, evaluation_);
  for (const Piece& piece : std::exchange(pieces_, {})) next_.add(piece);
  next_.flush();
  scratch_.clear();
}

}  // namespace underpass::layer
