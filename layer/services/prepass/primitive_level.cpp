#include "layer/services/prepass/primitive_level.h"

#include "passes/prepass/raster_shader.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kCompact[] = {
#include "layer/services/prepass/kernels/compact.comp.inc"
};
constexpr uint32_t kClip[] = {
#include "layer/services/prepass/kernels/clip.comp.inc"
};
constexpr uint32_t kJoin[] = {
#include "layer/services/prepass/kernels/join.comp.inc"
};

constexpr uint64_t kWord = 4;
constexpr uint64_t kSlot = 16;
constexpr uint32_t kJoinedRoom = 3;  // A restart, and both ends.

// Each plane adds at most one corner to a polygon.
uint32_t partsOf(const PrepassPlan& plan) {
  return plan.clipping && plan.last().corners == 3 ? 1 + plan.clipping->clipCount : 1;
}

uint64_t drawnFor(const PrepassPlan& plan) {
  return plan.geometry ? uint64_t{plan.geometry->invocations} * plan.geometry->maxPrimitives : 1;
}

uint64_t verticesFor(const PrepassPlan& plan) {
  const uint64_t emitted =
      plan.geometry ? uint64_t{plan.geometry->invocations} * plan.geometry->maxVertices : 0;
  const uint64_t clipped = plan.clipping ? drawnFor(plan) * partsOf(plan) * plan.last().corners : 0;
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
  if (plan.clipping) {
    bytes +=
        drawnFor(plan) * (kWord + uint64_t{partsOf(plan)} * corners * (kSlot * slots + 2 * kWord));
  }
  if (plan.joinsLines) bytes += drawnFor(plan) * (kWord + 2 * kWord * kJoinedRoom);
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
  if (plan.clipping) drawn = clip(piece, drawn);
  if (plan.joinsLines) drawn = join(drawn);
  draw(piece, drawn);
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

Address PrimitiveLevel::totalOf(const Primitives& primitives) const {
  return (primitives.total ? *primitives.total : upload(buffer_, Total{{}, primitives.count}))
      .address;
}

void PrimitiveLevel::count(const StoredCommand& draw, std::span<const Primitives> streams) {
  const std::vector<CountingQuery> queries = rounds_.queriesOf(draw);
  if (queries.empty() && !draw.tally) return;
  std::vector<Address> counts;
  for (const Primitives& it : streams) counts.push_back(totalOf(it) + offsetof(Total, primitives));
  if (draw.tally) rounds_.captures.addDraw(draw, streams, counts, queries);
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
      rounds_.additions.addStored(target, counts[i]);
    }
  }
}

Primitives PrimitiveLevel::clip(const Piece& piece, const Primitives& source) {
  const PrepassPlan& plan = piece.draw->plan();
  const auto [slots, corners] = plan.last();
  const uint32_t parts = partsOf(plan);
  Primitives made{.vertices = source.count * parts * corners, .count = source.count * parts};
  made.stream.records = scratch_.take(kSlot * made.vertices * slots).address;
  made.stream.indices = scratch_.take(kWord * made.vertices).address;
  const RemakeJob job{.source = source.stream,
                      .target = made.stream,
                      .total = totalOf(source),
                      .counts = scratch_.take(kWord * source.count).address,
                      .blends = upload(buffer_, plan.blends).address,
                      .clipping = plan.clipping.value(),
                      .count = source.count,
                      .slots = slots,
                      .corners = corners,
                      .parts = parts,
                      .flags = piece.job.assembly.flags};
  clips_.add(job, job.count);
  return compact(ofClips_,
                 {.counts = job.counts,
                  .loose = job.target.indices,
                  .count = job.count,
                  .room = parts * corners,
                  .corners = corners},
                 made);
}

Primitives PrimitiveLevel::join(const Primitives& source) {
  const RemakeJob job{
      .source = source.stream,
      .target = {.indices = scratch_.take(kWord * source.count * kJoinedRoom).address},
      .total = totalOf(source),
      .counts = scratch_.take(kWord * source.count).address,
      .count = source.count};
  joins_.add(job, job.count);
  return compact(ofJoins_,
                 {.counts = job.counts,
                  .loose = job.target.indices,
                  .count = job.count,
                  .room = kJoinedRoom,
                  .corners = 1},
                 source);
}

void PrimitiveLevel::draw(const Piece& piece, const Primitives& it) {
  auto add = [&](const Command& command) { rasters_.push_back({piece.step, &command}); };
  const BufferPlace own =
      upload(buffer_, StoredDraw{it.stream.records, it.vertices - 1, piece.job.viewIndex});
  add(buffer_.make<cmd::BindVertexBuffers>(kDrawBinding, 1U, &own.buffer, &own.offset));
  // Lavapipe 22.3 ignores this command's offset in an indirect draw.
  add(buffer_.make<cmd::BindIndexBuffer>(it.indices.buffer, VkDeviceSize{0}, VK_INDEX_TYPE_UINT32));
  if (it.total) {
    return add(buffer_.make<cmd::DrawIndexedIndirect>(it.total->buffer, it.total->offset, 1U, 0U));
  }
  add(buffer_.make<cmd::DrawIndexed>(it.count * piece.draw->plan().last().corners, 1U,
                                     static_cast<uint32_t>(it.indices.offset / kWord), 0, 0U));
}

void PrimitiveLevel::flush() {
  if (std::exchange(isEmpty_, true)) return;
  Dispatcher& dispatcher = rounds_.dispatcher;
  auto run = [&](std::span<const uint32_t> code, auto& batch) {
    dispatcher.nextPhase();
    dispatcher.run(Helper{code}, std::exchange(batch, {}));
  };
  rounds_.runShader(spv::ExecutionModelGeometry, geometry_);
  run(kCompact, ofGeometry_);
  run(kClip, clips_);
  run(kCompact, ofClips_);
  run(kJoin, joins_);
  run(kCompact, ofJoins_);
  rounds_.captures.record(dispatcher, rounds_.additions);
  rounds_.additions.record(dispatcher);
  rounds_.rasters = std::exchange(rasters_, {});
  scratch_.clear();
}

}  // namespace underpass::layer
