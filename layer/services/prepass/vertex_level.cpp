#include "layer/services/prepass/vertex_level.h"

#include <bit>

#include "layer/services/prepass/draw_writer.h"

namespace underpass::layer {
namespace {

constexpr uint64_t kWord = 4;
constexpr uint64_t kSlot = 16;
constexpr uint32_t kMostPatchesInJob = 1 << 15;  // Each may have a group.

uint32_t mostPrimitivesOf(const PrepassPlan& plan) {
  return plan.tessellation ? kMostPatchesInJob : kMostVerticesInJob;
}

}  // namespace

// A patch's levels and row are not in the heap. They count, so that the host's memory is bounded
// too.
uint64_t bytesForVertices(const PrepassPlan& plan, uint64_t vertices, uint64_t primitives) {
  const uint64_t each = plan.tessellation
                            ? kSlot * plan.tessellation->patchSlots + kLevelBytes + sizeof(PatchRow)
                            : kWord * (plan.assembled.corners + 1);
  return kSlot * vertices * plan.assembled.slots + primitives * each;
}

void VertexLevel::add(size_t step, const DirectDraw& draw, uint32_t number,
                      std::span<const uint32_t> indices) {
  const StoredCommand& command = *rounds_.script.steps[step].stored;
  Piece piece{step,
              &command,
              {.assembly = assemblyFor(command.assembly, draw, number, command.topology),
               .table = command.sources,
               .patchVertices = command.topology.corners}};
  piece.job.source.indices = command.sources;  // It is read even if it is not used.
  for (uint32_t views = command.viewMask; views != 0 && draw.instances > 0; views &= views - 1) {
    piece.job.viewIndex = std::countr_zero(views);
    const auto vertices =
        command.restartingIndices
            ? indices.size() - std::ranges::count(indices, command.assembly.indexMask)
            : draw.count;
    rounds_.addStatistic(command, VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT,
                         uint64_t{vertices} * draw.instances);
    if (command.restartingIndices) {
      addMeshes(piece, draw, indices);
    } else {
      addRuns(piece, draw);
    }
  }
}

uint64_t VertexLevel::room(uint64_t least, uint64_t liked) {
  if (const uint64_t bytes = scratch_.room(least, liked)) return bytes;
  const size_t step = pieces_.back().step;
  flush();
  rounds_.recycleUploads(step);
  return scratch_.room(least, liked);
}

uint64_t VertexLevel::mostInOnePiece() const {
  return std::min(scratch_.share(), Scratch::kMostInOnePiece) / 2;
}

void VertexLevel::fitInstances(Piece& piece, uint32_t left) {
  const PrepassPlan& plan = piece.draw->plan();
  const StageJob& job = piece.job;
  const uint64_t each = bytesForVertices(plan, job.vertices, job.primitives);
  const uint32_t liked = std::max(
      std::min({left, kMostVerticesInJob / job.vertices, mostPrimitivesOf(plan) / job.primitives}),
      1U);
  piece.instances =
      static_cast<uint32_t>(std::min<uint64_t>(room(each, liked * each) / each, liked));
}

void VertexLevel::addRuns(Piece piece, const DirectDraw& draw) {
  const PrepassPlan& plan = piece.draw->plan();
  const Topology& topology = piece.draw->topology;
  StageJob& job = piece.job;
  const uint32_t primitives = job.assembly.primitives;
  const uint32_t vertices = topology.isPatch ? primitives * topology.step : draw.count;
  if (primitives == 0) return;
  if (vertices <= kMostVerticesInJob && primitives <= mostPrimitivesOf(plan) &&
      bytesForVertices(plan, vertices, primitives) <= mostInOnePiece()) {
    job.vertices = vertices;
    job.primitives = primitives;
    for (; job.firstInstance < draw.instances; job.firstInstance += piece.instances) {
      fitInstances(piece, draw.instances - job.firstInstance);
      keep(piece);
    }
    return;
  }

  // The parts of a strip overlap, and the last has the vertices that make no primitive.
  const uint32_t extra = 2 * topology.firstRun;
  const uint64_t fixed = bytesForVertices(plan, extra, 0);
  const uint64_t each = bytesForVertices(plan, topology.step, 1);
  const uint32_t most =
      std::min((kMostVerticesInJob - extra) / topology.step, mostPrimitivesOf(plan));
  piece.instances = 1;
  for (; job.firstInstance < draw.instances; ++job.firstInstance) {
    for (job.firstPrimitive = 0; job.firstPrimitive < primitives;
         job.firstPrimitive += job.primitives) {
      const uint32_t liked = std::min(primitives - job.firstPrimitive, most);
      const uint64_t fitting = (room(fixed + each, fixed + liked * each) - fixed) / each;
      job.primitives = static_cast<uint32_t>(std::min<uint64_t>(fitting, liked));
      const uint32_t last = job.firstPrimitive + job.primitives - 1;
      const uint32_t end = last + 1 == primitives
                               ? vertices
                               : last * topology.step + topology.firstRun + topology.reachesBack;
      job.firstPosition = job.firstPrimitive * topology.step;
      if (topology.reachesBack && job.firstPrimitive > 0) job.firstPosition -= 2;
      job.vertices = end - job.firstPosition;
      keep(piece);
    }
  }
}

void VertexLevel::addMeshes(Piece piece, const DirectDraw& draw,
                            std::span<const uint32_t> indices) {
  const StoredCommand& command = *piece.draw;
  const uint64_t most = std::min<uint64_t>(
      mostInOnePiece() / bytesForVertices(command.plan(), 1, 1), mostPrimitivesOf(command.plan()));
  StageJob& job = piece.job;
  job.assembly.flags = (job.assembly.flags & ~kIsFan) | kListsCorners;
  job.assembly.firstIndex = 0;
  job.assembly.indexMask = kNone;
  for (; job.firstInstance < draw.instances; job.firstInstance += piece.instances) {
    MeshAssembler assembler(command.topology, indices, command.assembly.indexMask);
    if (!assembler.hasMore()) return;
    while (assembler.hasMore()) {
      const Mesh mesh = assembler.next(static_cast<uint32_t>(most));
      const bool isWhole = mesh.firstPrimitive == 0 && !assembler.hasMore();
      job.vertices = job.assembly.indexCount = static_cast<uint32_t>(mesh.indices.size());
      job.firstPrimitive = mesh.firstPrimitive;
      job.primitives = mesh.primitives;
      fitInstances(piece, isWhole ? draw.instances - job.firstInstance : 1);
      job.assembly.indices = upload(rounds_.buffer, mesh.indices).address;
      job.source.indices = upload(rounds_.buffer, mesh.corners).address;
      keep(piece);
    }
  }
}

void VertexLevel::keep(Piece piece) {
  if (pieces_.empty()) rounds_.enterCompute(piece.step);
  const StoredCommand& command = *piece.draw;
  const PrepassPlan& plan = command.plan();
  StageJob& job = piece.job;
  Primitives& made = piece.primitives = {.vertices = job.vertices * piece.instances,
                                         .count = job.primitives * piece.instances};
  made.stream.records = scratch_.take(kSlot * made.vertices * plan.assembled.slots).address;
  if (!plan.tessellation) {
    made.indices = scratch_.take(kWord * made.count * plan.assembled.corners);
    made.stream.indices = made.indices.address;
    made.stream.ids = scratch_.take(kWord * made.count).address;
  }
  job.target = made.stream;
  job.count = made.vertices;
  vertex_.add(command, job, job.count);
  rounds_.addStatistic(command, VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT,
                       made.count);
  rounds_.addStatistic(command, VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT,
                       made.vertices);

  if (const std::optional<TessellationPlan>& own = plan.tessellation) {
    const BufferPlace levels = reserveUpload(rounds_.buffer, kLevelBytes * made.count);
    piece.levels = levels.bytes;
    job.levels = levels.address;
    job.source = made.stream;
    job.patches = scratch_.take(bytesForVertices(plan, 0, made.count)).address;
    job.count = made.count * std::max(own->patchInvocations, 1U);
    control_.add(command, job, job.count, own->patchInvocations == 0 ? 1 : kGroupSize);
    rounds_.addStatistic(
        command, VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_CONTROL_SHADER_PATCHES_BIT, made.count);
  }
  pieces_.push_back(piece);
}

void VertexLevel::flush() {
  if (pieces_.empty()) return;
  const bool hasPatches = !control_.batches.empty();
  rounds_.runShader(spv::ExecutionModelVertex, vertex_);
  rounds_.runShader(spv::ExecutionModelTessellationControl, control_);
  if (hasPatches) rounds_.waitForGpu();
  for (const Piece& piece : pieces_) next_.add(piece);
  next_.flush();
  scratch_.clear();
  pieces_.clear();
}

}  // namespace underpass::layer
