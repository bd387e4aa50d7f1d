#include "layer/services/prepass/raster_draws.h"

#include <cstring>

#include "passes/prepass/raster_shader.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kSort[] = {
#include "layer/services/prepass/kernels/sort.comp.inc"
};
constexpr uint32_t kList[] = {
#include "layer/services/prepass/kernels/list.comp.inc"
};

constexpr uint64_t kWord = 4;
constexpr uint32_t kKinds = 1 << kKindBits;

struct Run {
  size_t group;
  std::vector<uint32_t> indices;
};

// A primitive joins its group's last run, unless a later one may have drawn over its place.
std::vector<Run> runsOf(std::span<const ListedPrimitive> primitives, const PrepassPlan& plan,
                        std::span<const RasterGroup> groups) {
  std::array<size_t, kKinds> groupOfKind{};
  for (size_t i = 0; i < groups.size(); ++i) {
    for (uint32_t kinds = groups[i].kinds; kinds != 0; kinds &= kinds - 1) {
      groupOfKind[std::countr_zero(kinds)] = i;
    }
  }
  using LastRuns = std::array<uint32_t, kKinds>;  // By group, counted from 1.
  LastRuns lastRuns{};
  std::map<uint32_t, LastRuns> inLayers;
  std::vector<Run> runs;
  for (const ListedPrimitive& it : primitives) {
    if (it.key == kNone) continue;
    const size_t group = groupOfKind[it.key % kKinds];
    LastRuns& inLayer = inLayers[it.key >> kKindBits];
    bool needsRun = lastRuns[group] == 0;
    for (uint32_t others = groups[group].overlaps; others != 0; others &= others - 1) {
      needsRun |= inLayer[std::countr_zero(others)] > lastRuns[group];
    }
    if (needsRun) {
      runs.push_back({group});
      lastRuns[group] = static_cast<uint32_t>(runs.size());
    }
    std::vector<uint32_t>& indices = runs[(inLayer[group] = lastRuns[group]) - 1].indices;
    std::span<const uint32_t> own(it.indices, plan.drawnCorners());
    if (plan.joinsLines && !indices.empty()) {
      if (indices.back() == own[0]) {
        own = own.last(1);
      } else {
        indices.push_back(kNone);
      }
    }
    indices.insert(indices.end(), own.begin(), own.end());
  }
  return runs;
}

}  // namespace

void RasterDraws::add(const Piece& piece, const Primitives& primitives) {
  Drawn& drawn = drawn_.emplace_back(Drawn{piece, primitives});
  const std::optional<Rasterization>& own = piece.draw->rasterization;
  if (!own || (own->groups.size() == 1 && !own->mayLackViewports)) return;
  const PrepassPlan& plan = piece.draw->plan();
  const uint32_t corners = plan.drawnCorners();
  SortJob job{.source = primitives.stream,
              .total = totalOf(buffer_, primitives).address,
              .keys = plan.sortKeys.value(),
              .viewportCount = own->viewportCount,
              .slots = plan.last().slots,
              .corners = corners,
              .provoking = piece.job.assembly.flags & kProvokesLast ? corners - 1 : 0};
  if (own->isOrderedByHost) {
    const BufferPlace listed = reserveUpload(buffer_, primitives.count * sizeof(ListedPrimitive));
    drawn.listed = listed.bytes;
    job.target = listed.address;
    return lists_.add(job, primitives.count);
  }
  const BufferPlace sorted = drawn.primitives.indices =
      scratch_.take(kWord * primitives.count * corners);
  job.target = sorted.address;
  job.firstIndex = static_cast<uint>(sorted.offset / kWord);
  for (const RasterGroup& group : own->groups) {
    job.earlier |= std::exchange(job.wanted, group.kinds | group.kinds >> kMostViewports);
    job.targetTotal = drawn.totals.emplace_back(upload(buffer_, Total{{0, 1}})).address;
    sorts_.add(job, 1);
  }
}

void RasterDraws::sort() {
  const bool needsHost = !lists_.jobs.empty();
  rounds_.dispatcher.nextPhase();
  rounds_.dispatcher.run(Helper{"sort", kSort}, std::exchange(sorts_, {}));
  rounds_.dispatcher.run(Helper{"list", kList}, std::exchange(lists_, {}));
  if (needsHost) rounds_.waitForGpu();
}

std::vector<RasterCommand> RasterDraws::take() {
  for (const Drawn& drawn : std::exchange(drawn_, {})) listCommands(drawn);
  return std::exchange(commands_, {});
}

void RasterDraws::list(const Drawn& drawn, const Command& command) {
  commands_.push_back({drawn.piece.step, &command});
}

void RasterDraws::setState(const Drawn& drawn, size_t group) {
  const std::optional<Rasterization>& own = drawn.piece.draw->rasterization;
  if (!own) return;
  for (const Command* command : own->groups[group].commands) list(drawn, *command);
}

// Lavapipe 22.3 ignores this command's offset in an indirect draw.
void RasterDraws::bindIndices(const Drawn& drawn, const BufferPlace& indices) {
  list(drawn,
       buffer_.make<cmd::BindIndexBuffer>(indices.buffer, VkDeviceSize{0}, VK_INDEX_TYPE_UINT32));
}

void RasterDraws::listCommands(const Drawn& drawn) {
  const Primitives& it = drawn.primitives;
  const BufferPlace own =
      upload(buffer_, StoredDraw{it.stream.records, it.vertices - 1, drawn.piece.job.viewIndex});
  list(drawn, buffer_.make<cmd::BindVertexBuffers>(kDrawBinding, 1U, &own.buffer, &own.offset));
  if (drawn.listed) return listInHostOrder(drawn);
  bindIndices(drawn, it.indices);
  auto drawBy = [&](const BufferPlace& total) {
    list(drawn, buffer_.make<cmd::DrawIndexedIndirect>(total.buffer, total.offset, 1U, 0U));
  };
  for (size_t group = 0; group < drawn.totals.size(); ++group) {
    setState(drawn, group);
    drawBy(drawn.totals[group]);
  }
  if (!drawn.totals.empty()) return;
  setState(drawn, 0);
  if (it.total) return drawBy(*it.total);
  list(drawn,
       buffer_.make<cmd::DrawIndexed>(it.count * drawn.piece.draw->plan().drawnCorners(), 1U,
                                      static_cast<uint32_t>(it.indices.offset / kWord), 0, 0U));
}

void RasterDraws::listInHostOrder(const Drawn& drawn) {
  const StoredCommand& command = *drawn.piece.draw;
  Total total{.primitives = drawn.primitives.count};
  if (drawn.primitives.total) std::memcpy(&total, drawn.primitives.total->bytes, sizeof total);
  if (total.primitives == 0) return;
  std::vector<ListedPrimitive> primitives(total.primitives);
  std::memcpy(primitives.data(), drawn.listed, primitives.size() * sizeof(ListedPrimitive));
  const std::vector<Run> runs =
      runsOf(primitives, command.plan(), command.rasterization.value().groups);

  if (runs.empty()) return;
  std::vector<uint32_t> indices;
  for (const Run& run : runs) indices.insert(indices.end(), run.indices.begin(), run.indices.end());
  const BufferPlace place = upload(buffer_, indices);
  bindIndices(drawn, place);
  auto first = static_cast<uint32_t>(place.offset / kWord);
  for (const Run& run : runs) {
    const auto count = static_cast<uint32_t>(run.indices.size());
    setState(drawn, run.group);
    list(drawn,
         buffer_.make<cmd::DrawIndexed>(count, 1U, std::exchange(first, first + count), 0, 0U));
  }
}

}  // namespace underpass::layer
