#include "layer/core/graphics_state.h"

#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

VertexInput readVertexInput(Arena& arena, const VkPipelineVertexInputStateCreateInfo& state) {
  std::vector<VkVertexInputBindingDescription2EXT> bindings;
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
  const auto* divisors = find<VkPipelineVertexInputDivisorStateCreateInfo>(state.pNext);
  for (const auto& [binding, stride, rate] :
       std::span(state.pVertexBindingDescriptions, state.vertexBindingDescriptionCount)) {
    bindings.push_back({.binding = binding, .stride = stride, .inputRate = rate, .divisor = 1});
    for (uint32_t i = 0; divisors && i < divisors->vertexBindingDivisorCount; ++i) {
      const VkVertexInputBindingDivisorDescription& given = divisors->pVertexBindingDivisors[i];
      if (given.binding == binding) bindings.back().divisor = given.divisor;
    }
  }
  for (const auto& [location, binding, format, offset] :
       std::span(state.pVertexAttributeDescriptions, state.vertexAttributeDescriptionCount)) {
    attributes.push_back(
        {.location = location, .binding = binding, .format = format, .offset = offset});
  }
  return {arena.copy(bindings), arena.copy(attributes)};
}

template <class T>
void setArray(Arena& arena, const std::vector<T>& items, uint32_t& count, const T*& pointer) {
  count = static_cast<uint32_t>(items.size());
  pointer = arena.copy(items).data();
}

}  // namespace

VkGraphicsPipelineCreateInfo& copyPipeline(Copier& copier, const Device& device,
                                           const VkGraphicsPipelineCreateInfo& info) {
  const auto pass = device.objects.find<RenderPass>(info.renderPass);
  const bool hasSubpass = pass && info.subpass < pass->subpasses.size();
  copier.ignored = {info, hasSubpass ? pass->subpasses[info.subpass] : Attachments{},
                    device.hasAdvancedBlending};
  VkGraphicsPipelineCreateInfo& copy = copier.copyDeep(info);
  copier.ignored = {};
  return copy;
}

GraphicsState GraphicsState::fill(const Device& device, const Info& info) {
  GraphicsState state(device);
  const Info& own = state.info_ = copyPipeline(*state.copier, device, info);
  state.parts = describedParts(own);
  state.lost = state.copier->shallow;
  state.isEdited = find<VkPipelineClipPlanesCreateInfoUNDERPASS>(own.pNext) != nullptr;
  for (const auto& stage : std::span(own.pStages, own.stageCount)) state.stages.push_back({stage});
  if (const auto* given = own.pDynamicState) {
    state.dynamic_.assign(given->pDynamicStates, given->pDynamicStates + given->dynamicStateCount);
  }
  state.kept_ = {device.objects.find<PipelineLayout>(own.layout),
                 device.objects.find<RenderPass>(own.renderPass)};
  state.readFixedState();
  return state;
}

void GraphicsState::readFixedState() {
  auto fix = [&](auto& member, VkDynamicState which, auto value) {
    if (!isDynamic(which)) member = value;
  };
  if (const auto* input = info_.pVertexInputState) {
    fixed.vertexInput = readVertexInput(*copier, *input);
  }
  if (const auto* it = info_.pInputAssemblyState) {
    fix(fixed.topology, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, it->topology);
    fix(fixed.restarts, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, it->primitiveRestartEnable);
  }
  const auto* tessellation = info_.pTessellationState;
  const auto* origin = find<VkPipelineTessellationDomainOriginStateCreateInfo>(tessellation);
  const auto* raster = info_.pRasterizationState;
  const auto* provoking = find<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(raster);
  const auto* stream = find<VkPipelineRasterizationStateStreamCreateInfoEXT>(raster);
  const auto* places = find<VkPipelineSampleLocationsStateCreateInfoEXT>(info_.pMultisampleState);
  fix(fixed.patchVertices, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
      tessellation ? tessellation->patchControlPoints : 1);
  fix(fixed.hasLowerLeftOrigin, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
      origin && origin->domainOrigin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT);
  fix(fixed.provokesLast, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT,
      provoking && provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT);
  fix(fixed.rasterStream, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT,
      stream ? stream->rasterizationStream : 0);
  fix(fixed.polygonMode, VK_DYNAMIC_STATE_POLYGON_MODE_EXT,
      raster ? raster->polygonMode : VK_POLYGON_MODE_FILL);
  fix(fixed.movesSamples, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT,
      places && places->sampleLocationsEnable);
  const auto* lines = find<VkPipelineRasterizationLineStateCreateInfo>(raster);
  fix(fixed.stipples, VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT, lines && lines->stippledLineEnable);
  fix(fixed.discards, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
      raster && raster->rasterizerDiscardEnable);
}

GraphicsState::Info GraphicsState::emit() {
  std::vector<VkPipelineShaderStageCreateInfo> infos;
  infos.reserve(stages.size());
  for (const ShaderStage& it : stages) infos.push_back(it.info);
  Info info = info_;
  setArray(*copier, infos, info.stageCount, info.pStages);
  if (auto* own = copier->copy(info.pDynamicState, 1)) {
    setArray(*copier, dynamic_, own->dynamicStateCount, own->pDynamicStates);
    info.pDynamicState = own;
  }
  copier->remove<VkPipelineClipPlanesCreateInfoUNDERPASS>(info.pNext);
  return info;
}

const ShaderStage* GraphicsState::stage(VkShaderStageFlagBits bit) const {
  const auto found = std::ranges::find(stages, bit, [](auto& it) { return it.info.stage; });
  return found == stages.end() ? nullptr : &*found;
}

void GraphicsState::setVertexInput(const VertexInput& input) {
  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkVertexInputBindingDivisorDescription> divisors;
  for (const auto& it : input.bindings) {
    bindings.push_back({it.binding, it.stride, it.inputRate});
    if (it.divisor != 1) divisors.push_back({it.binding, it.divisor});
  }
  for (const auto& it : input.attributes) {
    attributes.push_back({it.location, it.binding, it.format, it.offset});
  }
  auto& state = edit(&Info::pVertexInputState);
  setArray(*copier, bindings, state.vertexBindingDescriptionCount,
           state.pVertexBindingDescriptions);
  setArray(*copier, attributes, state.vertexAttributeDescriptionCount,
           state.pVertexAttributeDescriptions);
  using Divisors = VkPipelineVertexInputDivisorStateCreateInfo;
  if (divisors.empty()) return copier->remove<Divisors>(state.pNext);
  auto& listed = copier->editOrAdd<Divisors>(state.pNext);
  setArray(*copier, divisors, listed.vertexBindingDivisorCount, listed.pVertexBindingDivisors);
}

void GraphicsState::makeStatic(std::initializer_list<VkDynamicState> states) {
  for (const VkDynamicState state : states) isEdited |= std::erase(dynamic_, state) > 0;
}

void GraphicsState::makeDynamic(std::initializer_list<VkDynamicState> states) {
  edit(&Info::pDynamicState);
  for (const VkDynamicState state : states) {
    if (!isDynamic(state)) dynamic_.push_back(state);
  }
}

void GraphicsState::setFlags(VkFlags64 flags) {
  if (auto* wider = copier->edit<VkPipelineCreateFlags2CreateInfo>(edit().pNext)) {
    wider->flags = flags;
  } else {
    info_.flags = static_cast<VkPipelineCreateFlags>(flags);
  }
}

}  // namespace underpass::layer
