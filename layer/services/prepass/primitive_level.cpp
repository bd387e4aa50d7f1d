#include "layer/services/prepass/primitive_level.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kCompact[] = {
#include "layer/services/prepass/kernels/compact.comp.inc"
};
constexpr uint32_t kClip[] = {
#include "layer/services/prepass/kernels/clip.comp.inc"
};
constexpr uint32_t kOutline[] = {
#include "layer/services/prepass/kernels/outline.comp.inc"
};
constexpr uint32_t kJoin[] = {
#include "layer/services/prepass/kernels/join.comp.inc"
};

constexpr uint64_t kWord = 4;
constexpr uint64_t kSlot = 16;
constexpr uint32_t kJoinedRoom = 3;  // A restart, and both ends.

constexpr uint32_t kDepthPlanes = 2;

// The most that one becomes. Each plane adds at most one corner to a polygon.
uint32_t partsOf(const PrepassPlan& plan, bool cutsDepth = true) {
  if (!plan.clipping || plan.last().corners < 3) return 1;
  if (plan.outline == passes::Outline::None) return 1 + plan.clipping->clipCount;
  return 3 + plan.clipping->clipCount + (cutsDepth ? kDepthPlanes : 0);
}

// An outline's edges share theirs.
uint32_t verticesOfPart(const PrepassPlan& plan) {
  return plan.outline == passes::Outline::None ? plan.last().corners : 1;
}

CompactJob closingUp(const RemakeJob& job, uint32_t parts, uint32_t corners) {
  return {.counts = job.counts,
          .loose = job.target.indices,
          .count = job.count,
          .room = parts * corners,
          .corners = corners};
}

uint64_t drawnFor(const PrepassPlan& plan) {
  return plan.geometry ? uint64_t{plan.geometry->invocations} * plan.geometry->maxPrimitives : 1;
}

uint64_t verticesFor(const PrepassPlan& plan) {
  const uint64_t emitted =
      plan.geometry ? uint64_t{plan.geometry->invocations} * plan.geometry->maxVertices : 0;
  const uint64_t clipped =
      plan.clipping ? drawnFor(plan) * partsOf(plan) * verticesOfPart(plan) : 0;
  return std::max({emitted, clipped, uint64_t{plan.geometry ? plan.geometry->invocations : 1}});
}

}  // namespace

uint64_t bytesForPrimitive(const PrepassPlan& plan) {
  const auto [slots, corners] = plan.last();
  uint64_t bytes = 0;
  if (const std::optional<GeometryPlan>& it = plan.geometry) {
    const uint64_t indices = kWord * it->maxPrimitives * corners;
    bytes +=
        it->invocations * (kSlot * it->maxVertices * slots +
                           it->vertexStreams * (kWord + (it->hasProvenCount ? 1 : 2) * indices));
  }
  const uint64_t parts = drawnFor(plan) * partsOf(plan);
  const uint64_t indices = kWord * plan.drawnCorners();
  if (plan.clipping) {
    bytes += drawnFor(plan) * kWord + parts * (kSlot * slots * verticesOfPart(plan) + 2 * indices);
  }
  if (plan.joinsLines) bytes += parts * (kWord + 2 * kWord * kJoinedRoom);
  if (plan.sortKeys) bytes += parts * indices;
  return bytes;
}

void PrimitiveLevel::add(const Piece& piece) {
  const PrepassPlan& plan = piece.draw->plan();
  const uint64_t each = bytesForPrimitive(plan);
  const uint64_t most = std::max<uint64_t>(kMostVerticesInJob / verticesFor(plan), 1);
  const uint32_t corners = (plan.tessellation ? plan.tessellation->output : plan.assembled).corners;
  for (uint32_t first = 0; first < piece.primitives.count;) {
    Primitives part = piece.primitives;
    part.count -= first;
    if (each > 0) {
      const uint64_t liked = std::min<uint64_t>(part.count, most);
      part.count = static_cast<uint32_t>(std::min(scratch_.room(each, liked * each) / each, liked));
    }
    // A stipple starts anew in each part, so a strip is cut only if even a round of its own is too
    // small.
    const bool cutsStrip = plan.joinsLines && first + part.count < piece.primitives.count;
    if (part.count == 0 || (cutsStrip && !plan.geometry && !isEmpty_)) {
      flush();
      continue;
    }
    part.indices = part.indices + kWord * first * corners;
    part.stream.indices = part.indices.address;
    part.stream.ids += kWord * first;
    addPart(piece, part);
    first += part.count;
  }
}

void PrimitiveLevel::addPart(const Piece& piece, const Primitives& source) {
  if (std::exchange(isEmpty_, false)) rounds_.enterCompute(piece.step);
  const StoredCommand& command = *piece.draw;
  const PrepassPlan& plan = command.plan();
  const std::vector<Primitives> streams = plan.geometry ? emit(piece, source) : std::vector{source};
  rounds_.captures.addMarksBefore(piece.step);
  count(command, streams);
  if (command.rasterStream >= streams.size()) return;
  Primitives drawn = streams[command.rasterStream];
  if (drawn.count == 0) return;
  const std::optional<Rasterization>& own = command.rasterization;
  if (own && own->groups.empty()) return;
  if (own && own->outlining) {
    drawn = outline(piece, drawn, *own->outlining);
  } else if (plan.clipping) {
    drawn = clip(piece, drawn);
  }
  rounds_.saver.add(piece, drawn);
  if (plan.joinsLines && !(own && own->isOrderedByHost)) drawn = join(drawn);
  draws_.add(piece, drawn);
}

Primitives PrimitiveLevel::compact(Batch<CompactJob>& batch, CompactJob job, Primitives made) {
  made.indices = scratch_.take(kWord * job.count * job.room);
  made.stream.indices = job.indices = made.indices.address;
  const auto firstIndex = static_cast<uint>(made.indices.offset / kWord);
  job.total = made.total.emplace(upload(buffer_, Total{{0, 1, firstIndex}})).address;
  batch.add(job, 1);
  return made;
}

std::vector<Primitives> PrimitiveLevel::emit(const Piece& piece, const Primitives& source) {
  const GeometryPlan& plan = piece.draw->plan().geometry.value();
  const uint32_t invocations = source.count * plan.invocations;
  const uint32_t room = plan.maxPrimitives * plan.output.corners;
  Primitives made{.vertices = invocations * plan.maxVertices,
                  .count = invocations * plan.maxPrimitives};
  made.stream.records = scratch_.take(kSlot * made.vertices * plan.output.slots).address;
  made.indices = scratch_.take(kWord * invocations * room * plan.vertexStreams);
  made.stream.indices = made.indices.address;

  StageJob job = piece.job;
  job.source = source.stream;
  job.target = made.stream;
  job.counts = scratch_.take(kWord * invocations * plan.vertexStreams).address;
  job.count = invocations;
  geometry_.add(*piece.draw, job, invocations);
  rounds_.addStatistic(*piece.draw, VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_INVOCATIONS_BIT,
                       invocations);
  if (plan.hasProvenCount) return {made};
  std::vector<Primitives> streams;
  streams.reserve(plan.vertexStreams);
  for (uint64_t i = 0; i < plan.vertexStreams; ++i) {
    streams.push_back(compact(ofGeometry_,
                              {.counts = job.counts + kWord * i * invocations,
                               .loose = job.target.indices + kWord * i * invocations * room,
                               .count = invocations,
                               .room = room,
                               .corners = plan.output.corners},
                              made));
  }
  return streams;
}

void PrimitiveLevel::count(const StoredCommand& draw, std::span<const Primitives> streams) {
  const std::vector<CountingQuery> queries = rounds_.queriesOf(draw);
  if (queries.empty() && !draw.tally) return;
  std::vector<Address> counts;
  for (const Primitives& it : streams)
    counts.push_back(totalOf(buffer_, it).address + offsetof(Total, primitives));
  if (draw.tally) rounds_.captures.addDraw(draw, streams, counts, queries);
  auto add = [&](Address target, Address count) {
    for (uint32_t i = 0; i < draw.viewsOfRun; ++i) rounds_.additions.addStored(target, count);
  };
  for (const auto& [pool, query, stream] : queries) {
    for (uint32_t i = 0; i < counts.size(); ++i) {
      Address target = 0;
      if (pool->type == VK_QUERY_TYPE_PIPELINE_STATISTICS && draw.plan().geometry) {
        target = pool->addressOf(query, VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_PRIMITIVES_BIT);
      } else if (pool->type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT && i == stream) {
        target = pool->addressOf(query);
      } else if (pool->type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT && i == stream &&
                 draw.tally) {
        target = pool->addressOf(query) + sizeof(uint64_t);  // Those that it would need room for.
      }
      add(target, counts[i]);
    }
    // The driver's clipper sees only the outlines.
    if (draw.plan().outline == passes::Outline::None || draw.rasterStream >= counts.size())
      continue;
    for (const VkFlags statistic : {VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT,
                                    VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT}) {
      add(pool->addressOf(query, statistic), counts[draw.rasterStream]);
    }
  }
}

RemakeJob PrimitiveLevel::remake(const Piece& piece, const Primitives& source, uint32_t parts,
                                 Primitives& made) {
  const PrepassPlan& plan = piece.draw->plan();
  const auto [slots, corners] = plan.last();
  made = {.vertices = source.count * parts * verticesOfPart(plan), .count = source.count * parts};
  made.stream.records = scratch_.take(kSlot * made.vertices * slots).address;
  made.indices = scratch_.take(kWord * made.count * plan.drawnCorners());
  made.stream.indices = made.indices.address;
  return {.source = source.stream,
          .target = made.stream,
          .total = totalOf(buffer_, source).address,
          .counts = scratch_.take(kWord * source.count).address,
          .blends = upload(buffer_, plan.blends).address,
          .clipping = plan.clipping.value(),
          .count = source.count,
          .slots = slots,
          .corners = corners,
          .parts = parts,
          .flags = piece.job.assembly.flags};
}

Primitives PrimitiveLevel::clip(const Piece& piece, const Primitives& source) {
  Primitives made;
  const RemakeJob job = remake(piece, source, partsOf(piece.draw->plan()), made);
  clips_.add(job, job.count);
  return compact(ofClips_, closingUp(job, job.parts, job.corners), made);
}

Primitives PrimitiveLevel::outline(const Piece& piece, const Primitives& source,
                                   const Outlining& outlining) {
  const PrepassPlan& plan = piece.draw->plan();
  Primitives made;
  const RemakeJob job = remake(piece, source, partsOf(plan, outlining.flags & kClipsDepth), made);
  const bool mayCut =
      job.clipping.clipCount + job.clipping.cullCount > 0 || (outlining.flags & kIsBiased);
  outlines_[(plan.drawnCorners() == 1 ? kMakesPoints : 0) | (mayCut ? kMayCut : 0)].add(
      {job, outlining}, job.count);
  if (!mayCut && !source.total && !(outlining.flags & (kCullsFront | kCullsBack))) return made;
  return compact(ofClips_, closingUp(job, job.parts, plan.drawnCorners()), made);
}

Primitives PrimitiveLevel::join(const Primitives& source) {
  const RemakeJob job{
      .source = source.stream,
      .target = {.indices = scratch_.take(kWord * source.count * kJoinedRoom).address},
      .total = totalOf(buffer_, source).address,
      .counts = scratch_.take(kWord * source.count).address,
      .count = source.count};
  joins_.add(job, job.count);
  return compact(ofJoins_, closingUp(job, kJoinedRoom, 1), source);
}

void PrimitiveLevel::flush() {
  if (std::exchange(isEmpty_, true)) return;
  Dispatcher& dispatcher = rounds_.dispatcher;
  auto run = [&](const Helper& kernel, auto& batch) {
    dispatcher.nextPhase();
    dispatcher.run(kernel, std::exchange(batch, {}));
  };
  const Helper compaction{"compact", kCompact};
  rounds_.runShader(spv::ExecutionModelGeometry, geometry_);
  run(compaction, ofGeometry_);
  run({"clip", kClip}, clips_);
  for (const auto& [kind, batch] : std::exchange(outlines_, {})) {
    dispatcher.run(Helper{"outline", kOutline, kind}, batch);
  }
  run(compaction, ofClips_);
  run({"join", kJoin}, joins_);
  run(compaction, ofJoins_);
  rounds_.captures.record(dispatcher, rounds_.additions);
  rounds_.additions.record(dispatcher);
  draws_.sort();
  if (rounds_.saver.record(dispatcher)) {
    rounds_.waitForGpu();
    rounds_.saver.collect();
  }
  rounds_.rasters = draws_.take();
  scratch_.clear();
}

}  // namespace underpass::layer
