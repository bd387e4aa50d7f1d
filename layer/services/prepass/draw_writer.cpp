#include "layer/services/prepass/draw_writer.h"

#include "layer/services/prepass/vertex_sources.h"

namespace underpass::layer {
namespace {

Topology topologyOf(const DrawState& state, const PrepassPlan& plan) {
  return {state.topology.value_or(VK_PRIMITIVE_TOPOLOGY_MAX_ENUM),
          std::max(state.patchVertices.value_or(1), 1U), plan.assembled.corners,
          state.provokesLast == true};
}

// For a draw in which these stages run in compute.
VkFlags pipelineStagesOf(const PrepassPlan& plan) {
  constexpr VkFlags kTessellation = VK_PIPELINE_STAGE_TESSELLATION_CONTROL_SHADER_BIT |
                                    VK_PIPELINE_STAGE_TESSELLATION_EVALUATION_SHADER_BIT;
  return (plan.geometry ? VkFlags{VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT} : 0) |
         (plan.tessellation ? kTessellation : 0);
}

constexpr Scope kCaptureWork{VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT,
                             VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT |
                                 VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT |
                                 VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT};
constexpr uint32_t kMostFusedVertices = INT32_MAX;  // Of one instance.
constexpr uint32_t kMostRewrites = 1 << 20;         // Of one job.

uint32_t primitivesInChunk(uint32_t primitives, uint32_t chunkBits) {
  return ((primitives - 1) >> chunkBits) + 1;
}

// A long instance is drawn as several. Lavapipe gets short ones, since clipping a primitive costs
// it the square of the vertices in its batch.
uint32_t chunkBitsFor(const DriverFacts& driver, uint32_t primitives, uint32_t vertices,
                      uint32_t instances) {
  constexpr uint32_t kShortVertices = 512, kMostShortInstances = 1 << 20;
  const bool prefersShort = driver.names.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  for (uint32_t bits = 0;; ++bits) {
    const bool isShort = prefersShort && instances <= kMostShortInstances >> bits;
    const uint32_t most = std::max((isShort ? kShortVertices : kMostFusedVertices) / vertices, 1U);
    if (primitivesInChunk(primitives, bits) <= most) return bits;
  }
}

}  // namespace

std::optional<IndirectDraws> indirectDrawsOf(const Device& device, const Command& draw) {
  auto plain = [](const auto& it) {
    return IndirectDraws{{it.buffer, it.offset}, it.drawCount, it.stride};
  };
  auto counted = [&](const auto& it) {
    return IndirectDraws{{it.buffer, it.offset},
                         mostDrawsOf(device, it),
                         it.stride,
                         {it.countBuffer, it.countBufferOffset}};
  };
  switch (draw.id) {
    case cmd::DrawIndirect::kId: return plain(draw.as<cmd::DrawIndirect>());
    case cmd::DrawIndexedIndirect::kId: return plain(draw.as<cmd::DrawIndexedIndirect>());
    case cmd::DrawIndirectCount::kId: return counted(draw.as<cmd::DrawIndirectCount>());
    case cmd::DrawIndexedIndirectCount::kId:
      return counted(draw.as<cmd::DrawIndexedIndirectCount>());
    case cmd::DrawIndirectByteCountEXT::kId: {
      const auto& it = draw.as<cmd::DrawIndirectByteCountEXT>();
      return IndirectDraws{
          {it.counterBuffer, it.counterBufferOffset}, 1, std::max(it.vertexStride, 1U), {}, &it};
    }
    default: return std::nullopt;
  }
}

Assembly assemblyFor(Assembly shared, const DirectDraw& draw, uint32_t number,
                     const Topology& topology) {
  shared.firstIndex += std::min(draw.firstIndex, kNone - shared.firstIndex);
  shared.baseVertex = static_cast<uint>(draw.baseVertex);
  shared.baseInstance = draw.firstInstance;
  shared.drawIndex += number;
  shared.primitives = topology.primitivesIn(draw.count);
  return shared;
}

Address DrawWriter::addressOf(const BoundBuffer& place) const {
  return place.buffer == VK_NULL_HANDLE ? 0
                                        : layer::addressOf(device_, place.buffer) + place.offset;
}

Address DrawWriter::readable() {
  if (last_.readable == 0) last_.readable = upload(buffer_, std::array<uint32_t, 8>{}).address;
  return last_.readable;
}

Assembly DrawWriter::assemblyOf(const Draw& draw, const Topology& topology,
                                const PrepassPlan& plan) {
  const DrawState& state = draw.state;
  Assembly it{.indices = readable(),
              .drawIndex = draw.firstDraw,
              .step = topology.step,
              .evenCorners = topology.evenCorners,
              .oddCorners = topology.oddCorners};
  if (state.provokesLast == true) it.flags |= kProvokesLast;
  if (state.polygonMode == VK_POLYGON_MODE_POINT) it.flags |= kDrawsCorners;
  if (topology.isFan) it.flags |= kIsFan;
  // With the origin at the upper left, positive area is clockwise.
  if (plan.tessellation && plan.tessellation->isClockwise == (state.hasLowerLeftOrigin == true)) {
    it.flags |= kReversesWinding;
  }
  if (!plan.fused || plan.fused->readsConstants) {
    // A shader may read what was never pushed.
    std::vector<std::byte>& constants = last_.scratchConstants = state_.bound.constants;
    constants.resize(device_.offer.driver().properties.limits.maxPushConstantsSize);
    it.constants = last_.constants.placeOf(buffer_, constants).address;
  }
  if (!isIndexed(*draw.command)) return it;
  const VkIndexType type = state_.bound.indexType;
  const uint32_t size = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
  it.indexMask = kNone >> (32 - 8 * size);
  const VkDeviceSize bytes =
      std::min<VkDeviceSize>(bytesIn(device_, state_.bound.indexBuffer), kNone - 64);
  if (bytes < size) return it;
  const Address start = addressOf(state_.bound.indexBuffer);
  it.indices = start & ~Address{3};
  it.firstIndex = static_cast<uint>(start % 4 / size);
  it.indexCount = it.firstIndex + static_cast<uint>(bytes / size);
  return it;
}

BufferPlace DrawWriter::sourcesOf(const Draw& draw, const PrepassPlan& plan) {
  std::pair key(&plan, state_.bound.lastOfVertexInput);
  if (!draw.vertexBuffers.empty()) key = {};  // The layer's own change with each draw.
  if (std::exchange(last_.ofSources, key) == key && key.first) return last_.placeOfSources;
  std::vector<AttributeSource>& sources = last_.scratchSources;
  sources.clear();
  for (const uint32_t location : plan.locations)
    sources.push_back(sourceOf(draw, location, readable()));
  return last_.placeOfSources = last_.sources.placeOf(buffer_, std::as_bytes(std::span(sources)));
}

void DrawWriter::addFusedDraw(const BufferPlace& assembly, const BufferPlace& sources,
                              const Command& draw, const PrepassPlan& plan) {
  const VkBuffer buffers[] = {assembly.buffer, sources.buffer};
  const VkDeviceSize offsets[] = {assembly.offset, sources.offset};
  script_.steps.push_back(
      {&buffer_.make<cmd::BindVertexBuffers>(kDrawBinding, 2U, buffers, offsets)});
  script_.steps.push_back({.command = &draw, .sortsLayers = plan.sortsLayers});
}

void DrawWriter::addFused(const Draw& draw, const EmulatedStages& stages) {
  const PrepassPlan& plan = stages.plan;
  const uint32_t vertices = plan.fused.value().vertices;
  if (vertices == 0 || draw.state.rasterStream.value_or(0) != 0) return;
  const Topology topology = topologyOf(draw.state, plan);
  Assembly shared = assemblyOf(draw, topology, plan);
  const BufferPlace sources = sourcesOf(draw, plan);

  uint32_t number = 0;
  forEachDirectDraw(*draw.command, [&](const DirectDraw& it) {
    Assembly own = assemblyFor(shared, it, number++, topology);
    if (own.primitives == 0 || it.instances == 0) return;
    own.chunkBits = chunkBitsFor(device_.offer.driver(), own.primitives, vertices, it.instances);
    const uint32_t inChunk = primitivesInChunk(own.primitives, own.chunkBits);
    const uint32_t instances = std::min(it.instances, kNone >> own.chunkBits) << own.chunkBits;
    addFusedDraw(upload(buffer_, own), sources,
                 buffer_.make<cmd::Draw>(inChunk * vertices, instances, 0U, 0U), plan);
  });

  const std::optional<IndirectDraws> indirect = indirectDrawsOf(device_, *draw.command);
  if (!indirect) return;
  const Address count = addressOf(indirect->count);
  if (count != 0) shared.flags |= kCountsDraws;
  RewriteJob job{.assembly = shared,
                 .commands = addressOf(indirect->commands),
                 .drawCount = count != 0 ? count : readable(),
                 .stride = indirect->stride,
                 .firstRun = topology.firstRun,
                 .vertices = vertices};
  if (const cmd::DrawIndirectByteCountEXT* it = indirect->ofBytes) {
    job.assembly.flags |= kCountsBytes;
    job.assembly.baseInstance = it->firstInstance;
    job.counterOffset = it->counterOffset;
    job.instanceCount = it->instanceCount;
  }
  for (uint32_t left = indirect->most; left > 0; left -= job.count) {
    job.count = std::min(left, kMostRewrites);
    const BufferPlace target = reserveUpload(buffer_, job.count * sizeof(FusedCommand));
    job.target = target.address;
    script_.stretches.back().rewrites.add(job, job.count);
    for (uint32_t i = 0; i < job.count; ++i) {
      const BufferPlace own = target + i * sizeof(FusedCommand);
      const VkDeviceSize command = own.offset + offsetof(FusedCommand, draw);
      addFusedDraw(own, sources, buffer_.make<cmd::DrawIndirect>(own.buffer, command, 1U, 0U),
                   plan);
    }
    job.commands += Address{job.count} * job.stride;
    job.assembly.drawIndex += job.count;
  }
}

void DrawWriter::describeCaptures(StoredCommand& stored) {
  const std::vector<BoundBuffer>& targets = state_.bound.captureBuffers;
  Tally& tally =
      stored.tally.emplace(Tally{.kind = kCaptureDraw, .corners = stored.plan().last().corners});
  std::vector<Capture> captures;
  for (Capture capture : stored.plan().captures) {
    if (capture.binding >= targets.size()) continue;
    const BoundBuffer& target = targets[capture.binding];
    if (target.buffer == VK_NULL_HANDLE) continue;
    capture.address += addressOf(target);
    tally.sizes[capture.binding] =
        static_cast<uint>(std::min<VkDeviceSize>(bytesIn(device_, target), kNone - 64));
    tally.strides[capture.binding] = capture.stride;
    tally.streams[capture.binding] = capture.stream;
    captures.push_back(capture);
  }
  stored.captures = last_.captures.placeOf(buffer_, std::as_bytes(std::span(captures))).address;
  stored.captureCount = static_cast<uint32_t>(captures.size());
}

void DrawWriter::addStored(const Draw& draw, const EmulatedStages& stages, uint32_t viewMask,
                           bool isCaptured) {
  const PrepassPlan& plan = stages.plan;
  const Topology topology = topologyOf(draw.state, plan);
  StoredCommand& stored =
      script_.stored.emplace_back(StoredCommand{.stages = stages,
                                                .command = *draw.command,
                                                .topology = topology,
                                                .assembly = assemblyOf(draw, topology, plan),
                                                .sources = sourcesOf(draw, plan).address,
                                                .indirect = indirectDrawsOf(device_, *draw.command),
                                                .sets = state_.bound.sets,
                                                .rasterStream = draw.state.rasterStream.value_or(0),
                                                .viewMask = plan.runsForEachView ? viewMask : 1,
                                                .queries = countingAmong(device_, state_.queries)});
  if (draw.state.restarts == true && isIndexed(*draw.command)) {
    stored.restartingIndices = state_.bound.indexBuffer;
  }
  if (state_.predicate) {
    stored.predicate = state_.predicate->pConditionalRenderingBegin;
    script_.otherReaders.stages |= VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT;
  }
  if (!plan.runsForEachView) stored.viewsOfRun = std::max(std::popcount(viewMask), 1);
  if (isCaptured) describeCaptures(stored);
  if (draw.state.discards == true) {
    stored.rasterStream = kNone;
  } else if (stages.rasterizer) {
    const RasterizerState state = stages.rasterizer->completedBy(state_.bound.commands);
    script_.needsHost |= stored.rasterization.emplace(draw, plan, state).isOrderedByHost;
  }
  // The application's barriers may name a stage that the driver has, and that runs in compute here.
  script_.otherReaders.stages |= device_.stageMasks.stage(pipelineStagesOf(plan));
  stored.observer = draw.program.observer.get();
  stored.savesVertices = plan.savedOutputs && stored.observer && stored.observer->wantsVertices();
  script_.needsHost |= stored.savesVertices || stored.indirect || stored.restartingIndices ||
                       stored.predicate || plan.tessellation;
  script_.steps.push_back({.stored = &stored, .sortsLayers = plan.sortsLayers});
}

void DrawWriter::addGated(const Command& draw, uint32_t firstDraw) {
  const IndirectDraws given = indirectDrawsOf(device_, draw).value();
  GateJob job{.commands = addressOf(given.commands),
              .drawCount = addressOf(given.ofBytes ? given.commands : given.count),
              .stride = given.stride,
              .firstDraw = firstDraw};
  if (given.ofBytes) {
    job.counterOffset = given.ofBytes->counterOffset;
    job.instanceCount = given.ofBytes->instanceCount;
    job.firstInstance = given.ofBytes->firstInstance;
  } else {
    job.words = isIndexed(draw) ? 5 : 4;
  }
  // The count may not pass the driver's limit, but the most that it is said to be may.
  const uint32_t limit = device_.offer.driver().properties.limits.maxDrawIndirectCount;
  const uint32_t most =
      device_.offer.alwaysLowers("multi_draw_indirect") ? given.most : std::min(given.most, limit);
  if (most == 0) return;
  const BufferPlace target = reserveUpload(buffer_, size_t{most} * kGatedStride);
  for (uint32_t done = 0; done < most; done += job.count) {
    job.count = std::min(most - done, kMostRewrites);
    job.target = target.address + Address{done} * kGatedStride;
    script_.stretches.back().gates.add(job, job.count);
    job.commands += Address{job.count} * job.stride;
    job.firstDraw += job.count;
  }
  const Command* plain =
      &buffer_.make<cmd::DrawIndirect>(target.buffer, target.offset, most, kGatedStride);
  if (isIndexed(draw)) {
    plain =
        &buffer_.make<cmd::DrawIndexedIndirect>(target.buffer, target.offset, most, kGatedStride);
  }
  script_.steps.push_back({plain});
}

Tally& DrawWriter::newCaptureMark(uint kind) {
  if (!emulatesCapture(device_)) script_.otherReaders = script_.otherReaders | kCaptureWork;
  if (script_.captureOffsets == 0) {
    script_.captureOffsets = upload(buffer_, std::array<uint, kCaptureBuffers>{}).address;
  }
  Tally& tally = script_.captureMarks.emplace_back(Tally{.kind = kind});
  script_.steps.push_back({.captureMark = &tally});
  return tally;
}

}  // namespace underpass::layer
