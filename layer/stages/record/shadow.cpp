#include "layer/stages/record/shadow.h"

#include <cstring>

#include "layer/stages/descriptors/set_layout.h"
#include "layer/stages/fixed_kernels.h"

namespace underpass::layer::stages {
namespace {

using Bound = Shadow::Bound;

template <class T>
T& grown(std::vector<T>& all, size_t index) {
  if (all.size() <= index) all.resize(index + 1);
  return all[index];
}

template <class Bind>
void bindBuffers(std::vector<BoundBuffer>& all, const Bind& it, const VkDeviceSize* sizes) {
  for (uint32_t i = 0; i < it.bindingCount; ++i) {
    grown(all, it.firstBinding + i) = {it.pBuffers[i], it.pOffsets[i],
                                       sizes ? sizes[i] : VK_WHOLE_SIZE};
  }
}

BoundSet& editSet(Bound& bound, uint32_t index) {
  if (bound.sets.use_count() > 1) bound.sets = std::make_shared<std::vector<BoundSet>>(*bound.sets);
  return grown(*bound.sets, index);
}

const SetLayout& setOf(const PipelineLayout& layout, uint32_t index) {
  if (index >= layout.sets.size() || !layout.sets[index]) {
    ir::unsupported("a command names a descriptor set that its pipeline layout lacks");
  }
  return *layout.sets[index];
}

void bindSets(Bound& bound, const cmd::BindDescriptorSets& it) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  const auto& layout = *static_cast<const PipelineLayout*>(it.object);
  std::span offsets(it.pDynamicOffsets, it.dynamicOffsetCount);
  for (uint32_t i = 0; i < it.descriptorSetCount; ++i) {
    if (it.pDescriptorSets[i] == VK_NULL_HANDLE) continue;
    const SetLayout& set = setOf(layout, it.firstSet + i);
    const size_t own = std::min<size_t>(set.dynamicOffsets, offsets.size());
    editSet(bound, it.firstSet + i) = {it.pDescriptorSets[i], offsets.first(own), set.signature};
    offsets = offsets.subspan(own);
  }
}

void pushSet(Bound& bound, const cmd::PushDescriptorSetKHR& it) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  const uint64_t signature =
      setOf(*static_cast<const PipelineLayout*>(it.object), it.set).signature;
  BoundSet& set = editSet(bound, it.set);
  if (set.set != VK_NULL_HANDLE || set.signature != signature) set = {.signature = signature};
  const uint64_t key = keyOfPush(it);
  std::erase_if(set.pushes, [&](const Command* earlier) { return keyOfPush(*earlier) == key; });
  set.pushes.push_back(&it);
}

void pushConstants(Bound& bound, const cmd::PushConstants& it) {
  if (!(it.stageFlags & kStagesBeforeRasterizer) || it.size == 0) return;
  grown(bound.constants, it.offset + it.size - 1);
  std::memcpy(&bound.constants[it.offset], it.pValues, it.size);
}

void followVertexInput(Bound& bound, const Command& command) {
  if (const auto* plain = command.tryAs<cmd::BindVertexBuffers>()) {
    bindBuffers(bound.vertexBuffers, *plain, nullptr);
  } else if (const auto* sized = command.tryAs<cmd::BindVertexBuffers2>()) {
    bindBuffers(bound.vertexBuffers, *sized, sized->pSizes);
    for (uint32_t i = 0; sized->pStrides && i < sized->bindingCount; ++i) {
      grown(bound.strides, sized->firstBinding + i) = sized->pStrides[i];
    }
  } else if (const auto* input = command.tryAs<cmd::SetVertexInputEXT>()) {
    bound.vertexInput = input;
    for (const auto& binding :
         std::span(input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount)) {
      grown(bound.strides, binding.binding) = binding.stride;
    }
  } else if (const auto* indices = command.tryAs<cmd::BindIndexBuffer>()) {
    bound.indexBuffer = {indices->buffer, indices->offset};
    bound.indexType = indices->indexType;
  } else if (const auto* some = command.tryAs<cmd::BindIndexBuffer2KHR>()) {
    bound.indexBuffer = {some->buffer, some->offset, some->size};
    bound.indexType = some->indexType;
  }
}

}  // namespace

std::optional<ActiveQuery> queryBegunBy(const Command& command) {
  if (const auto* it = command.tryAs<cmd::BeginQuery>()) {
    return ActiveQuery{it->queryPool, it->query, 0, it->flags, it};
  }
  if (const auto* it = command.tryAs<cmd::BeginQueryIndexedEXT>()) {
    return ActiveQuery{it->queryPool, it->query, it->index, it->flags, it};
  }
  return std::nullopt;
}

std::optional<ActiveQuery> takeEnded(std::vector<ActiveQuery>& queries, const Command& command) {
  auto endedBy = [&](const auto* it) {
    return std::ranges::find_if(queries, [&](const ActiveQuery& active) {
      return it && active.pool == it->queryPool && active.query == it->query;
    });
  };
  const auto found = std::min(endedBy(command.tryAs<cmd::EndQuery>()),
                              endedBy(command.tryAs<cmd::EndQueryIndexedEXT>()));
  if (found == queries.end()) return std::nullopt;
  const ActiveQuery ended = *found;
  queries.erase(found);
  return ended;
}

void followDrawState(DrawState& state, const Command& command) {
  switch (command.id) {
    case cmd::SetPrimitiveTopology::kId:
      state.topology = command.as<cmd::SetPrimitiveTopology>().primitiveTopology;
      break;
    case cmd::SetPrimitiveRestartEnable::kId:
      state.restarts = command.as<cmd::SetPrimitiveRestartEnable>().primitiveRestartEnable;
      break;
    case cmd::SetPatchControlPointsEXT::kId:
      state.patchVertices = command.as<cmd::SetPatchControlPointsEXT>().patchControlPoints;
      break;
    case cmd::SetTessellationDomainOriginEXT::kId:
      state.hasLowerLeftOrigin = command.as<cmd::SetTessellationDomainOriginEXT>().domainOrigin ==
                                 VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
      break;
    case cmd::SetProvokingVertexModeEXT::kId:
      state.provokesLast = command.as<cmd::SetProvokingVertexModeEXT>().provokingVertexMode ==
                           VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
      break;
    case cmd::SetRasterizationStreamEXT::kId:
      state.rasterStream = command.as<cmd::SetRasterizationStreamEXT>().rasterizationStream;
      break;
    case cmd::SetPolygonModeEXT::kId:
      state.polygonMode = command.as<cmd::SetPolygonModeEXT>().polygonMode;
      break;
    default: break;
  }
}

void Shadow::follow(const Command& command) {
  bound.log.note(command);
  switch (command.id) {
    case cmd::BindPipeline::kId:
      if (const auto& it = command.as<cmd::BindPipeline>();
          it.pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        bound.pipeline = &it;
      }
      break;
    case cmd::BindDescriptorSets::kId:
      return bindSets(bound, command.as<cmd::BindDescriptorSets>());
    case cmd::PushDescriptorSetKHR::kId:
      return pushSet(bound, command.as<cmd::PushDescriptorSetKHR>());
    case cmd::PushConstants::kId: return pushConstants(bound, command.as<cmd::PushConstants>());
    case cmd::BindTransformFeedbackBuffersEXT::kId: {
      const auto& it = command.as<cmd::BindTransformFeedbackBuffersEXT>();
      return bindBuffers(bound.captureBuffers, it, it.pSizes);
    }
    case cmd::BeginConditionalRenderingEXT::kId:
    case cmd::EndConditionalRenderingEXT::kId:
      predicate = command.tryAs<cmd::BeginConditionalRenderingEXT>();
      break;
    case cmd::ExecuteCommands::kId: bound = {}; break;
    default:
      followVertexInput(bound, command);
      followDrawState(bound.dynamic, command);
      if (const auto begun = queryBegunBy(command)) queries.push_back(*begun);
      takeEnded(queries, command);
  }
}

}  // namespace underpass::layer::stages
