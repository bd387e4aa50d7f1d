// Turns shaders and graphics state into plain data.

#include "ir/entry_point.h"
#include "layer/services/pipelines/plan.h"

namespace underpass::layer {
namespace {

using passes::Primitive;

struct StageKind {
  VkShaderStageFlagBits bit;
  spv::ExecutionModel model;
};

// In the order in which they run.
constexpr StageKind kStageKinds[] = {
    {VK_SHADER_STAGE_VERTEX_BIT, spv::ExecutionModelVertex},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, spv::ExecutionModelTessellationControl},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, spv::ExecutionModelTessellationEvaluation},
    {VK_SHADER_STAGE_GEOMETRY_BIT, spv::ExecutionModelGeometry},
    {VK_SHADER_STAGE_TASK_BIT_EXT, spv::ExecutionModelTaskEXT},
    {VK_SHADER_STAGE_MESH_BIT_EXT, spv::ExecutionModelMeshEXT},
    {VK_SHADER_STAGE_FRAGMENT_BIT, spv::ExecutionModelFragment},
    {VK_SHADER_STAGE_COMPUTE_BIT, spv::ExecutionModelGLCompute}};

std::vector<passes::SpecValue> specializationOf(const VkSpecializationInfo* info) {
  std::vector<passes::SpecValue> values;
  for (uint32_t i = 0; info && i < info->mapEntryCount; ++i) {
    const VkSpecializationMapEntry& entry = info->pMapEntries[i];
    if (entry.size == 0 || entry.size > sizeof(uint64_t) ||
        entry.offset + entry.size > info->dataSize) {
      continue;  // Allowed for an id that the shader does not use.
    }
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(info->pData) + entry.offset, entry.size);
    values.push_back({entry.constantID, bits});
  }
  return values;
}

Primitive primitiveOf(VkPrimitiveTopology topology) {
  switch (topology) {
    case VK_PRIMITIVE_TOPOLOGY_POINT_LIST: return Primitive::Points;
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY: return Primitive::Lines;
    default: return Primitive::Triangles;
  }
}

bool coversLoosely(const GraphicsState& state) {
  constexpr auto kKeep = VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR;
  const auto* rate = find<VkPipelineFragmentShadingRateStateCreateInfoKHR>(state.info().pNext);
  const auto* conservative =
      find<VkPipelineRasterizationConservativeStateCreateInfoEXT>(state.info().pRasterizationState);
  return state.isDynamic(VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR) ||
         state.isDynamic(VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT) ||
         (rate && (rate->fragmentSize.width * rate->fragmentSize.height > 1 ||
                   rate->combinerOps[0] != kKeep || rate->combinerOps[1] != kKeep)) ||
         (conservative && conservative->conservativeRasterizationMode !=
                              VK_CONSERVATIVE_RASTERIZATION_MODE_DISABLED_EXT);
}

// Null if the state is dynamic.
template <class T>
const T* unlessDynamic(const GraphicsState& state, VkDynamicState which, const T* source) {
  if (state.isDynamic(which)) return nullptr;
  if (!source) ir::unsupported("the pipeline lacks state that is not dynamic");
  return source;
}

passes::RasterState describeRaster(const GraphicsState& state) {
  const VkGraphicsPipelineCreateInfo& info = state.info();
  passes::RasterState raster;
  const auto* discard =
      unlessDynamic(state, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, info.pRasterizationState);
  raster.mayRasterize = !discard || !discard->rasterizerDiscardEnable;
  // A dynamic topology stays within this one's class, since it is reported as restricted.
  if (info.pInputAssemblyState && state.stage(VK_SHADER_STAGE_VERTEX_BIT)) {
    raster.primitive = primitiveOf(info.pInputAssemblyState->topology);
  }
  if (!raster.mayRasterize) return raster;

  const auto* multisample = info.pMultisampleState;
  raster.fillsPolygons.reset();
  raster.samples.reset();
  raster.alphaToCoverage.reset();
  if (const std::optional<VkPolygonMode> mode = state.fixed.polygonMode) {
    raster.fillsPolygons = mode != VK_POLYGON_MODE_LINE && mode != VK_POLYGON_MODE_POINT;
  }
  if (unlessDynamic(state, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, multisample)) {
    raster.samples = multisample->rasterizationSamples;
  }
  if (unlessDynamic(state, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, multisample)) {
    raster.alphaToCoverage = multisample->alphaToCoverageEnable == VK_TRUE;
  }
  raster.sampleShading =
      multisample && multisample->sampleShadingEnable &&
      multisample->minSampleShading * static_cast<float>(raster.samples.value_or(64)) > 1;
  raster.mayCoverLoosely = coversLoosely(state);
  raster.movesSamples = state.fixed.movesSamples.value_or(false);
  return raster;
}

}  // namespace

VkShaderStageFlagBits stageBit(spv::ExecutionModel stage) {
  return std::ranges::find(kStageKinds, stage, &StageKind::model)->bit;
}

LoweringRequest describeShaders(const Device& device, std::span<const ShaderStage> stages) {
  LoweringRequest request;
  for (const auto& [bit, model] : kStageKinds) {
    const auto stage = std::ranges::find(stages, bit, [](auto& it) { return it.info.stage; });
    if (stage == stages.end()) continue;
    const ShaderCode& code = *stage->module->code;
    const char* entry = stage->info.pName;
    request.sources.push_back({*stage->module});
    request.shaders.push_back(
        {model, entry, code.words, specializationOf(stage->info.pSpecializationInfo),
         ir::stageName(model) + " shader " + code.hash + " \"" + entry + "\"", code.hash});
    request.needsLowering |= code.needsLowering;
  }
  if (stages.empty() || request.shaders.size() != stages.size()) {
    ir::unsupported("the pipeline has no stage, a stage twice, or an unknown one");
  }
  chooseLowerings(device, request);
  return request;
}

void describeState(const Device& device, const GraphicsState& state, LoweringRequest& request) {
  request.state.raster = describeRaster(state);
  if ((state.flags() & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT) &&
      device.offer.uses("distances")) {
    request.state.raster.isBoundIndirectly = request.needsLowering = true;
  }
  if (request.has(spv::ExecutionModelTessellationControl)) {
    request.state.controlPoints = {state.fixed.patchVertices, !state.fixed.patchVertices};
  }
  if (request.has(spv::ExecutionModelVertex)) {
    unlessDynamic(state, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, state.info().pVertexInputState);
  }
}

}  // namespace underpass::layer
