#include "layer/core/bound_state.h"

#include "ir/error.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

using Bound = BoundState::Bound;

template <class T>
T& grown(std::vector<T>& all, size_t index) {
  if (all.size() <= index) all.resize(index + 1);
  return all[index];
}

template <class Bind>
void bindBuffers(std::vector<BoundBuffer>& all, const Bind& it, const VkDeviceSize* sizes) {
  for (uint32_t i = 0; i < it.bindingCount; ++i) {
    BoundBuffer& bound = grown(all, it.firstBinding + i);
    bound = {it.pBuffers[i], it.pOffsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE, bound.stride, true};
  }
}

// Of the two commands that set a stride, the later one counts.
void setStrides(Bound& bound, const cmd::BindVertexBuffers2& it, Arena& arena) {
  for (uint32_t i = 0; i < it.bindingCount; ++i) {
    bound.vertexBuffers[it.firstBinding + i].stride = it.pStrides[i];
  }
  std::optional<VertexInput>& input = bound.dynamic.vertexInput;
  for (size_t i = 0; input && i < input->bindings.size(); ++i) {
    const uint32_t index = input->bindings[i].binding - it.firstBinding;
    if (index >= it.bindingCount || it.pStrides[index] == input->bindings[i].stride) continue;
    auto* own = arena.copy(input->bindings.data(), input->bindings.size());
    own[i].stride = static_cast<uint32_t>(it.pStrides[index]);
    input->bindings = {own, input->bindings.size()};
  }
}

void followVertexInput(Bound& bound, const Command& command, Arena& arena) {
  if (setsVertexBindings(command)) bound.lastOfVertexInput = &command;
  if (const auto* plain = command.tryAs<cmd::BindVertexBuffers>()) {
    bindBuffers(bound.vertexBuffers, *plain, nullptr);
  } else if (const auto* sized = command.tryAs<cmd::BindVertexBuffers2>()) {
    bindBuffers(bound.vertexBuffers, *sized, sized->pSizes);
    if (sized->pStrides) setStrides(bound, *sized, arena);
  } else if (command.id == cmd::SetVertexInputEXT::kId) {
    for (const auto& binding : bound.dynamic.vertexInput->bindings) {
      grown(bound.vertexBuffers, binding.binding).stride = binding.stride;
    }
  } else if (const auto* indices = command.tryAs<cmd::BindIndexBuffer>()) {
    bound.indexBuffer = {indices->buffer, indices->offset};
    bound.indexType = indices->indexType;
  } else if (const auto* some = command.tryAs<cmd::BindIndexBuffer2>()) {
    bound.indexBuffer = {some->buffer, some->offset, some->size};
    bound.indexType = some->indexType;
  }
}

BoundSet& editSet(Bound& bound, uint32_t index) {
  if (bound.sets.use_count() > 1) bound.sets = std::make_shared<std::vector<BoundSet>>(*bound.sets);
  return grown(*bound.sets, index);
}

const SetLayout& setOf(const std::shared_ptr<PipelineLayout>& layout, uint32_t index) {
  if (!layout || index >= layout->sets.size() || !layout->sets[index]) {
    ir::unsupported("a command names a descriptor set that its pipeline layout lacks");
  }
  return *layout->sets[index];
}

void bindSets(Bound& bound, const cmd::BindDescriptorSets& it, const Objects& objects) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  const auto layout = objects.find<PipelineLayout>(it.layout);
  std::span offsets(it.pDynamicOffsets, it.dynamicOffsetCount);
  for (uint32_t i = 0; i < it.descriptorSetCount; ++i) {
    if (it.pDescriptorSets[i] == VK_NULL_HANDLE) continue;
    const SetLayout& set = setOf(layout, it.firstSet + i);
    const size_t own = std::min<size_t>(set.dynamicOffsets, offsets.size());
    editSet(bound, it.firstSet + i) = {it.pDescriptorSets[i], offsets.first(own), set.signature};
    offsets = offsets.subspan(own);
  }
}

void setOffsets(Bound& bound, const cmd::SetDescriptorBufferOffsetsEXT& it) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  for (uint32_t i = 0; i < it.setCount; ++i) {
    editSet(bound, it.firstSet + i) = {.buffers = bound.descriptorBuffers,
                                       .bufferIndex = it.pBufferIndices[i],
                                       .bufferOffset = it.pOffsets[i]};
  }
}

void bindSamplers(Bound& bound, const cmd::BindDescriptorBufferEmbeddedSamplersEXT& it) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  editSet(bound, it.set) = {.embedsSamplers = true};
}

void pushSet(Bound& bound, const cmd::PushDescriptorSet& it, const Objects& objects) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  const uint64_t signature = setOf(objects.find<PipelineLayout>(it.layout), it.set).signature;
  BoundSet& set = editSet(bound, it.set);
  if (set.set != VK_NULL_HANDLE || set.signature != signature) set = {.signature = signature};
  const uint64_t key = keyOfPush(it);
  std::erase_if(set.pushes, [&](const auto* earlier) { return keyOfPush(*earlier) == key; });
  set.pushes.push_back(&it);
}

void pushConstants(Bound& bound, const cmd::PushConstants& it) {
  constexpr VkFlags kEarly = VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT;
  if (!(it.stageFlags & kEarly) || it.size == 0) return;
  grown(bound.constants, it.offset + it.size - 1);
  std::memcpy(&bound.constants[it.offset], it.pValues, it.size);
}

void bindPipeline(Bound& bound, const cmd::BindPipeline& it) {
  if (it.pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  bound.pipeline = &it;
  bound.shaders.clear();
}

void bindShaders(Bound& bound, const cmd::BindShadersEXT& it) {
  for (uint32_t i = 0; i < it.stageCount; ++i) {
    bound.shaders[it.pStages[i]] = it.pShaders ? it.pShaders[i] : VK_NULL_HANDLE;
  }
}

}  // namespace

bool setsVertexBindings(const Command& command) {
  return command.id == cmd::BindVertexBuffers::kId || command.id == cmd::BindVertexBuffers2::kId ||
         command.id == cmd::SetVertexInputEXT::kId;
}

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

void BoundState::follow(const Command& command, Arena& arena, const Objects& objects) {
  if (kindOf(command).isDraw) return;
  bound.commands.follow(command);
  switch (command.id) {
    case cmd::BindPipeline::kId: return bindPipeline(bound, command.as<cmd::BindPipeline>());
    case cmd::BindShadersEXT::kId: return bindShaders(bound, command.as<cmd::BindShadersEXT>());
    case cmd::BindDescriptorSets::kId:
      return bindSets(bound, command.as<cmd::BindDescriptorSets>(), objects);
    case cmd::PushDescriptorSet::kId:
      return pushSet(bound, command.as<cmd::PushDescriptorSet>(), objects);
    case cmd::BindDescriptorBuffersEXT::kId: bound.descriptorBuffers = &command; break;
    case cmd::SetDescriptorBufferOffsetsEXT::kId:
      return setOffsets(bound, command.as<cmd::SetDescriptorBufferOffsetsEXT>());
    case cmd::BindDescriptorBufferEmbeddedSamplersEXT::kId:
      return bindSamplers(bound, command.as<cmd::BindDescriptorBufferEmbeddedSamplersEXT>());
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
    case SetPrivateState::kId:
      privateState[command.as<SetPrivateState>().slot] = command.as<SetPrivateState>().value;
      break;
    default:
      bound.dynamic.follow(command);
      followVertexInput(bound, command, arena);
      if (const auto begun = queryBegunBy(command)) queries.push_back(*begun);
      takeEnded(queries, command);
  }
}

}  // namespace underpass::layer
