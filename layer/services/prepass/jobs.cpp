#include "layer/services/prepass/jobs.h"

#include "layer/services/queries/queries.h"
#include "layer/vk/vertex_formats.h"

namespace underpass::layer {
namespace {

// One invocation goes through a job's draws, and a direct job's commands fill at most a chunk.
constexpr uint32_t kMostDrawsInJob = 200;

uint32_t mostDrawsIn(const PassJob& pass) {
  return pass.kernels->plan.keepsDrawsApart ? 1 : kMostDrawsInJob;
}

void describeTopology(Job& job, VkPrimitiveTopology topology, uint32_t patchVertices) {
  struct Runs {
    uint shape, first, next;
  };
  const Runs kinds[] = {{kRun, 1, 1},
                        {kRun, 2, 2},
                        {kRun, 2, 1},
                        {kRun, 3, 3},
                        {kTriangleStrip, 3, 1},
                        {kTriangleFan, 3, 1},
                        {kRun, 4, 4},
                        {kRun, 4, 1},
                        {kRun, 6, 6},
                        {kAdjacencyStrip, 6, 2},
                        {kRun, patchVertices, patchVertices}};
  if (topology > VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) ir::unsupported("a draw has no topology");
  job.shape = kinds[topology].shape;
  job.firstRun = kinds[topology].first;
  job.nextRun = kinds[topology].next;
}

// Follows the planning kernels, as far as sizes do not depend on what shaders compute. A draw that
// is too large for any heap asks for nothing.
uint64_t wordsFor(const Job& job, const VkDrawIndexedIndirectCommand& draw) {
  const auto& program = job.program;
  const uint64_t vertices = uint64_t{draw.indexCount} * draw.instanceCount;
  if (vertices > kMaxVertices) return 0;
  const uint64_t primitives = vertices / job.nextRun;
  const uint64_t words = 64 + vertices * 4 * program.slots[kAssembled] +
                         primitives * (program.corners[kAssembled] + 3);
  if (program.flags & kTessellates) return words + primitives * 4 * program.patchSlots;
  const uint64_t invocations = primitives * program.invocations;
  if (invocations * program.maxVertices > kMaxVertices) return 0;
  return words + invocations * (uint64_t{program.maxVertices} * 4 * program.slots[kEmitted] +
                                uint64_t{program.vertexStreams} * (6 * program.maxPrimitives + 1));
}

// Those without indices use the first four words, as a VkDrawIndirectCommand.
std::vector<VkDrawIndexedIndirectCommand> directDrawsOf(const Command& draw) {
  std::vector<VkDrawIndexedIndirectCommand> draws;
  forEachDirectDraw(draw, [&](const DirectDraw& it) {
    if (isIndexed(draw)) {
      draws.push_back({it.count, it.instances, it.firstIndex, it.baseVertex, it.firstInstance});
    } else {
      draws.push_back({it.count, it.instances, static_cast<uint32_t>(it.baseVertex),
                       static_cast<int32_t>(it.firstInstance)});
    }
  });
  return draws;
}

// For a draw in which these stages run in compute.
VkFlags pipelineStagesOf(const passes::prepass::Program& program) {
  constexpr VkFlags kTessellation = VK_PIPELINE_STAGE_TESSELLATION_CONTROL_SHADER_BIT |
                                    VK_PIPELINE_STAGE_TESSELLATION_EVALUATION_SHADER_BIT;
  return (program.flags & kEmits ? VkFlags{VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT} : 0) |
         (program.flags & kTessellates ? kTessellation : 0);
}

BoundBuffer vertexBufferOf(const Draw& draw, const BoundState::Bound& bound, uint32_t binding) {
  const auto own = std::ranges::find(draw.vertexBuffers, binding, &VertexBufferOverride::binding);
  if (own != draw.vertexBuffers.end()) return own->buffer;
  return binding < bound.vertexBuffers.size() ? bound.vertexBuffers[binding] : BoundBuffer{};
}

}  // namespace

Address JobBuilder::addressOf(VkBuffer buffer, VkDeviceSize offset) const {
  return buffer == VK_NULL_HANDLE ? 0 : layer::addressOf(device_, buffer) + offset;
}

uint32_t JobBuilder::bytesIn(const BoundBuffer& bound) const {
  return static_cast<uint32_t>(std::min(layer::bytesIn(device_, bound), VkDeviceSize{kNone - 64}));
}

void JobBuilder::noteCapture(bool isActive) {
  isCapturing_ = isActive;
  work_.otherReaders =
      work_.otherReaders | Scope{VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT,
                                 VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT |
                                     VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT |
                                     VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT};
}

void JobBuilder::describeIndices(Job& job, bool restarts) const {
  job.indexBytes = bound_.indexType == VK_INDEX_TYPE_UINT32   ? 4
                   : bound_.indexType == VK_INDEX_TYPE_UINT16 ? 2
                                                              : 1;
  job.indices = addressOf(bound_.indexBuffer.buffer, bound_.indexBuffer.offset);
  job.indexCount = bytesIn(bound_.indexBuffer) / job.indexBytes;
  if (restarts) job.flags |= kRestarts;
}

// A location that nothing feeds gets (0, 0, 0, 1).
Attribute JobBuilder::describeAttribute(const Draw& draw, const FetchedAttribute& wanted) const {
  const auto [bindings, attributes] = draw.state.vertexInput.value_or(VertexInput{});
  Attribute result{.kind = kFloat, .size = wanted.words};
  for (const VkVertexInputAttributeDescription2EXT& given : attributes) {
    const uint32_t half = wanted.location - given.location;
    const Format* format = half < 2 ? findFormat(given.format) : nullptr;
    if (half == 0 && !format) ir::unsupported("a vertex format cannot be decoded in compute");
    const auto binding =
        std::ranges::find(bindings, given.binding, &VkVertexInputBindingDescription2EXT::binding);
    if (!format || format->bytes <= 16 * half || binding == bindings.end()) continue;
    result.kind = format->isWide() ? kUnsigned : format->kind;
    for (uint32_t i = 0; i < 4; ++i) {
      const uint32_t word = 4 * half + i;
      const uint32_t asWords = 4 * word < format->bytes ? 32 * word + (32 << 16) : 0;
      result.fields[i] = format->isWide() ? asWords : format->fields[i];
    }
    const BoundBuffer source = vertexBufferOf(draw, bound_, given.binding);
    const bool isDynamic = draw.hasDynamicStrides && source.stride;
    result.stride = isDynamic ? static_cast<uint32_t>(*source.stride) : binding->stride;
    result.divisor = binding->inputRate == VK_VERTEX_INPUT_RATE_VERTEX
                         ? kNone
                         : std::min(binding->divisor, kNone - 1);
    result.address = addressOf(source.buffer, source.offset + given.offset);
    const uint32_t bytes = bytesIn(source) + 1;
    result.places = bytes - std::min(bytes, given.offset + format->bytes);
    break;
  }
  return result;
}

void JobBuilder::describeCaptures(PassJob& pass) {
  const PrepassPlan& plan = pass.kernels->plan;
  tally_ = {
      .kind = kCountDraw, .corners = plan.program.corners[kClipped], .captures = isCapturing_};
  for (const ActiveQuery& active : state_.queries) {
    const auto pool = device_.objects.find<QueryPool>(active.pool);
    if (!pool || pool->type == VK_QUERY_TYPE_OCCLUSION || active.stream >= kVertexStreams) continue;
    const bool isGenerated = pool->type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT;
    (isGenerated ? tally_.generatedQueries : tally_.captureQueries)[active.stream] =
        pool->addressOf(active.query);
  }
  if (!isCapturing_) return;
  std::vector<Capture> captures;
  for (Capture capture : plan.captures) {
    if (capture.binding >= bound_.captureBuffers.size()) continue;
    const BoundBuffer& target = bound_.captureBuffers[capture.binding];
    if (target.buffer == VK_NULL_HANDLE) continue;
    capture.address += addressOf(target.buffer, target.offset);
    tally_.sizes[capture.binding] = bytesIn(target);
    tally_.strides[capture.binding] = capture.stride;
    tally_.streams[capture.binding] = capture.stream;
    captures.push_back(capture);
  }
  pass.job.captures = addressOf(captures, captures_);
  pass.job.captureCount = static_cast<uint32_t>(captures.size());
}

void JobBuilder::addDraw(const Draw& draw, const Kernels& kernels) {
  const DrawState& state = draw.state;
  PassJob pass{.job = {.program = kernels.plan.program}, .kernels = &kernels, .sets = bound_.sets};
  Job& job = pass.job;
  pass.launch.patchVertices = std::max(state.patchVertices.value_or(1), 1U);
  describeTopology(job, state.topology.value_or(VK_PRIMITIVE_TOPOLOGY_MAX_ENUM),
                   pass.launch.patchVertices);
  if (isIndexed(*draw.command)) describeIndices(job, state.restarts == true);
  if (state.provokesLast == true) job.flags |= kProvokesLast;
  if (state.hasLowerLeftOrigin == true) job.flags |= kLowerLeftOrigin;
  if (state.polygonMode == VK_POLYGON_MODE_POINT) job.flags |= kDrawsCorners;
  job.rasterStream = state.rasterStream.value_or(0);
  if (state_.predicate) {
    const VkConditionalRenderingBeginInfoEXT& info = *state_.predicate->pConditionalRenderingBegin;
    job.predicate = addressOf(info.buffer, info.offset);
    if (info.flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT) job.flags |= kInvertsPredicate;
    work_.otherReaders.stages |= VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT;
  }
  std::vector<Attribute> attributes;
  attributes.reserve(kernels.plan.attributes.size());
  for (const FetchedAttribute& wanted : kernels.plan.attributes) {
    attributes.push_back(describeAttribute(draw, wanted));
  }
  job.attributes = addressOf(attributes, attributes_);
  job.attributeCount = static_cast<uint32_t>(attributes.size());
  job.blends = addressOf(kernels.plan.blends, blends_);
  // A shader may read what was never pushed.
  std::vector<std::byte> constants = bound_.constants;
  constants.resize(device_.offer.driver().properties.limits.maxPushConstantsSize);
  pass.launch.constants = addressOf(constants, constants_);
  // The application's barriers may name a stage that the driver has, and that runs in compute here.
  work_.otherReaders.stages |= device_.stageMasks.stage(pipelineStagesOf(job.program));
  describeCaptures(pass);
  addCommands(*draw.command, std::move(pass));
}

void JobBuilder::addCommands(const Command& draw, PassJob pass) {
  auto indirect = [&](const auto* it) {
    if (it) addIndirect(pass, addressOf(it->buffer, it->offset), it->drawCount, it->stride);
  };
  auto counted = [&](const auto* it) {
    if (!it || it->maxDrawCount == 0) return;
    pass.job.drawCount = addressOf(it->countBuffer, it->countBufferOffset);
    // Applications give a huge limit to mean none.
    const uint32_t held = bytesIn({it->buffer, it->offset}) / std::max(it->stride, 16U) + 1;
    addIndirect(pass, addressOf(it->buffer, it->offset), std::min(it->maxDrawCount, held),
                it->stride);
  };
  indirect(draw.tryAs<cmd::DrawIndirect>());
  indirect(draw.tryAs<cmd::DrawIndexedIndirect>());
  counted(draw.tryAs<cmd::DrawIndirectCount>());
  counted(draw.tryAs<cmd::DrawIndexedIndirectCount>());
  if (const auto* it = draw.tryAs<cmd::DrawIndirectByteCountEXT>()) {
    pass.job.flags |= kCountsBytes;
    pass.job.counterOffset = it->counterOffset;
    pass.job.instanceCount = it->instanceCount;
    pass.job.firstInstance = it->firstInstance;
    addIndirect(pass, addressOf(it->counterBuffer, it->counterBufferOffset), 1,
                std::max(it->vertexStride, 1U));
  }
  addDirect(std::move(pass), directDrawsOf(draw));
}

void JobBuilder::addDirect(PassJob pass, std::span<const VkDrawIndexedIndirectCommand> draws) {
  for (const VkDrawIndexedIndirectCommand& draw : draws)
    work_.expectedWords += wordsFor(pass.job, draw);
  pass.job.commandStride = sizeof draws[0];
  for (uint32_t first = 0; first < draws.size(); first += mostDrawsIn(pass)) {
    const std::span some =
        draws.subspan(first, std::min<size_t>(draws.size() - first, mostDrawsIn(pass)));
    pass.job.commands = upload(buffer_, some.data(), some.size_bytes()).address;
    pass.job.firstDraw = first;
    pass.job.maxDraws = static_cast<uint32_t>(some.size());
    add(pass);
  }
}

void JobBuilder::addIndirect(PassJob pass, Address commands, uint32_t count, uint32_t stride) {
  pass.job.commandStride = stride;
  for (uint32_t first = 0; first < count; first += mostDrawsIn(pass)) {
    pass.job.commands = commands + uint64_t{first} * stride;
    pass.job.firstDraw = first;
    pass.job.maxDraws = std::min(count - first, mostDrawsIn(pass));
    add(pass);
  }
}

void JobBuilder::add(PassJob pass) {
  tally_.state = pass.launch.state = pass.job.state = work_.reservedWords();
  pass.launch.flags = pass.job.flags;
  work_.jobs.push_back(std::move(pass));
  if (isCapturing_ || std::ranges::max(tally_.generatedQueries) != 0)
    work_.tallies.push_back(tally_);
}

}  // namespace underpass::layer
