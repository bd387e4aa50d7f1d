#include "layer/pipeline/describe.h"

#include <algorithm>
#include <cstring>

#include "ir/entry_point.h"
#include "layer/pipeline/choose.h"
#include "layer/pipeline/planes_request.h"
#include "layer/stages/pipelines.h"
#include "layer/stages/stages.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {
namespace {

using passes::Primitive;

constexpr VkFlags kPartsWithStages =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;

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

const VkShaderModuleCreateInfo* inlineModule(const VkPipelineShaderStageCreateInfo& stage) {
  if (stage.module != VK_NULL_HANDLE) return nullptr;
  return findInChain<VkShaderModuleCreateInfo>(stage.pNext,
                                               VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

ShaderModule moduleOf(const Device& device, const VkPipelineShaderStageCreateInfo& stage) {
  if (const VkShaderModuleCreateInfo* info = inlineModule(stage)) {
    ir::Result<InspectedShader> shader = inspectShader(device, *info);
    if (!shader) throw ir::Error(shader.error());
    const auto* name = findInChain<VkDebugUtilsObjectNameInfoEXT>(
        stage.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    return {shader->code, name && name->pObjectName ? name->pObjectName : ""};
  }
  const std::shared_ptr<const ShaderModule> module = device.shaderModules.find(stage.module);
  if (!module) ir::unsupported("a stage has neither inline code nor a live shader module");
  return *module;
}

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

PipelineDescription describeStages(const Device& device,
                                   std::span<const VkPipelineShaderStageCreateInfo> stages,
                                   const GivenShaders& given) {
  PipelineDescription description;
  description.shaders.reserve(stages.size());
  description.sources.reserve(stages.size());
  for (const auto& [bit, model] : kStageKinds) {
    const auto stage = std::ranges::find(stages, bit, &VkPipelineShaderStageCreateInfo::stage);
    if (stage == stages.end()) continue;
    description.sources.push_back({given.modules.at(static_cast<size_t>(stage - stages.begin()))});
    const ShaderCode& code = *description.sources.back().module.code;
    description.shaders.push_back(
        {model, stage->pName, code.words, specializationOf(stage->pSpecializationInfo),
         ir::stageName(model) + " shader " + code.hash + " \"" + stage->pName + "\"", code.hash});
  }
  if (stages.empty() || description.shaders.size() != stages.size()) {
    ir::unsupported("the pipeline has no stage, a stage twice, or an unknown one");
  }
  chooseLowerings(device, given.planes, description);
  return description;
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

bool coversLoosely(const VkGraphicsPipelineCreateInfo& info) {
  const auto* rate = findInChain<VkPipelineFragmentShadingRateStateCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR);
  if (isDynamic(info, VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR) ||
      (rate && (rate->fragmentSize.width * rate->fragmentSize.height > 1 ||
                rate->combinerOps[0] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR ||
                rate->combinerOps[1] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR))) {
    return true;
  }
  if (isDynamic(info, VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT)) return true;
  // The whole struct is ignored only if all of its state is dynamic, and then it is null.
  const auto* conservative = findInChain<VkPipelineRasterizationConservativeStateCreateInfoEXT>(
      info.pRasterizationState,
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT);
  return conservative && conservative->conservativeRasterizationMode !=
                             VK_CONSERVATIVE_RASTERIZATION_MODE_DISABLED_EXT;
}

passes::RasterState describeRaster(const VkGraphicsPipelineCreateInfo& info, bool hasVertices) {
  auto unlessDynamic = [&](VkDynamicState state, const auto* source, auto read) {
    using Value = std::optional<decltype(read(*source))>;
    if (isDynamic(info, state)) return Value();
    if (!source) ir::unsupported("the pipeline lacks state that is not dynamic");
    return Value(read(*source));
  };
  passes::RasterState raster;
  raster.mayRasterize =
      unlessDynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, info.pRasterizationState,
                    [](auto& state) { return !state.rasterizerDiscardEnable; })
          .value_or(true);
  // A dynamic topology stays within this one's class, since we report it as restricted.
  if (hasVertices && info.pInputAssemblyState) {
    raster.primitive = primitiveOf(info.pInputAssemblyState->topology);
  }
  if (!raster.mayRasterize) return raster;

  raster.fillsPolygons =
      unlessDynamic(VK_DYNAMIC_STATE_POLYGON_MODE_EXT, info.pRasterizationState, [](auto& state) {
        return state.polygonMode != VK_POLYGON_MODE_LINE &&
               state.polygonMode != VK_POLYGON_MODE_POINT;
      });
  raster.samples =
      unlessDynamic(VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, info.pMultisampleState,
                    [](auto& state) { return static_cast<uint32_t>(state.rasterizationSamples); });
  if (const auto* state = info.pMultisampleState; state && state->sampleShadingEnable) {
    raster.sampleShading =
        state->minSampleShading * static_cast<float>(raster.samples.value_or(64)) > 1;
  }
  raster.alphaToCoverage =
      unlessDynamic(VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, info.pMultisampleState,
                    [](auto& state) { return state.alphaToCoverageEnable == VK_TRUE; });
  raster.mayCoverLoosely = coversLoosely(info);
  const auto* locations = findInChain<VkPipelineSampleLocationsStateCreateInfoEXT>(
      info.pMultisampleState, VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT);
  raster.movesSamples = locations && locations->sampleLocationsEnable;
  return raster;
}

passes::PatchSize controlPointsOf(const VkGraphicsPipelineCreateInfo& info) {
  if (isDynamic(info, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT)) return {.perDraw = true};
  if (!info.pTessellationState) return {};
  return {info.pTessellationState->patchControlPoints};
}

void describeForStages(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                       PipelineDescription& description) {
  passes::PipelineState& state = description.state;
  state.runsInCompute = device.target.emulates(passes::kGeometryShaderFeature) &&
                        info.pInputAssemblyState &&
                        !isDynamic(info, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY) &&
                        stages::hasAdjacency(info.pInputAssemblyState->topology);
  description.needsLowering |= state.runsInCompute;
  if (const auto pass = device.stages->renderPasses.find(info.renderPass)) {
    state.raster.isMultiview = pass->isMultiview;
  } else if (const auto* rendering = findInChain<VkPipelineRenderingCreateInfo>(
                 info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) {
    state.raster.isMultiview = rendering->viewMask != 0;
  }
}

PipelineDescription describe(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                             const GivenShaders& given) {
  PipelineDescription description = describeStages(device, {info.pStages, info.stageCount}, given);
  const std::vector<passes::Shader>& shaders = description.shaders;
  const bool hasVertices = shaders[0].stage == spv::ExecutionModelVertex;
  description.state.raster = describeRaster(info, hasVertices);
  if (device.capabilities.lowersDistances() &&
      (pipelineFlags(info.flags, info.pNext) & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT)) {
    description.state.raster.isBoundIndirectly = description.needsLowering = true;
  }
  if (shaders.size() > 1 && shaders[1].stage == spv::ExecutionModelTessellationControl) {
    description.state.controlPoints = controlPointsOf(info);
  }
  if (hasVertices && !isDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
    if (!info.pVertexInputState) ir::unsupported("the pipeline lacks state that is not dynamic");
    description.vertexInput = info.pVertexInputState;
  }
  if (hasVertices && device.stages) describeForStages(device, info, description);
  description.dynamicStride = isDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
  return description;
}

}  // namespace

bool isDynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  if (!info.pDynamicState) return false;
  const std::span states(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount);
  return std::ranges::find(states, state) != states.end();
}

uint64_t pipelineFlags(VkPipelineCreateFlags flags, const void* chain) {
  if (const auto* wider = findInChain<VkPipelineCreateFlags2CreateInfoKHR>(
          chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR)) {
    return wider->flags;
  }
  return flags;
}

VkGraphicsPipelineLibraryFlagsEXT describedParts(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* own = findInChain<VkGraphicsPipelineLibraryCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
    return own->flags;
  }
  const auto* linked = findInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if ((pipelineFlags(info.flags, info.pNext) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) ||
      (linked && linked->libraryCount > 0)) {
    return 0;
  }
  return VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT | kPartsWithStages |
         VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
}

std::span<const VkPipelineShaderStageCreateInfo> stagesOf(
    const VkGraphicsPipelineCreateInfo& info) {
  if (!(describedParts(info) & kPartsWithStages)) return {};
  return {info.pStages, info.stageCount};
}

bool lacksCode(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* identifier = findInChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  return identifier && identifier->identifierSize > 0;
}

VkShaderStageFlagBits stageBit(spv::ExecutionModel stage) {
  return std::ranges::find(kStageKinds, stage, &StageKind::model)->bit;
}

std::optional<passes::ClipPlanes> ownPlanesOf(const Device& device, const void* chain) {
  const auto* own = findInChain<VkPipelineClipPlanesCreateInfoUNDERPASS>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS);
  if (!own) return std::nullopt;
  const std::string where = "VkPipelineClipPlanesCreateInfoUNDERPASS: ";
  if (!device.hasPlanesExtension()) {
    ir::unsupported(where + VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME " is not enabled");
  }
  ir::Result<passes::ClipPlanes> request = planesRequest(*own);
  if (!request) ir::unsupported(where + request.error().message);
  return *request;
}

GivenShaders givenShaders(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  GivenShaders given{.planes = ownPlanesOf(device, info.pNext)};
  for (const VkPipelineShaderStageCreateInfo& stage : stagesOf(info)) {
    given.modules.push_back(moduleOf(device, stage));
  }
  return given;
}

ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkGraphicsPipelineCreateInfo& info) {
  return ir::attempt([&] { return describe(device, info, givenShaders(device, info)); });
}

ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkComputePipelineCreateInfo& info) {
  return ir::attempt([&] {
    return describeStages(device, {&info.stage, 1}, {{moduleOf(device, info.stage)}});
  });
}

ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkGraphicsPipelineCreateInfo& info,
                                                 const GivenShaders& given) {
  return ir::attempt([&] { return describe(device, info, given); });
}

ir::Result<PipelineDescription> describeShaderObjects(
    const Device& device, std::span<const VkPipelineShaderStageCreateInfo> stages,
    const GivenShaders& given, bool movesSamples) {
  return ir::attempt([&] {
    PipelineDescription description = describeStages(device, stages, given);
    // With a dynamic sample count, the test for triangles serves points and lines too.
    description.state.raster = {.samples = std::nullopt,
                                .fillsPolygons = std::nullopt,
                                .alphaToCoverage = std::nullopt,
                                .movesSamples = movesSamples};
    description.state.raster.mayCoverLoosely = device.usesLooseCoverage;
    description.state.controlPoints.perDraw =
        stages.size() > 1 && stages[1].stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    description.dynamicStride = true;
    return description;
  });
}

ir::Result<PipelineDescription> describePart(
    const Device& device, std::span<const VkPipelineShaderStageCreateInfo> stages,
    const GivenShaders& given) {
  return ir::attempt([&] {
    PipelineDescription description = describeStages(device, stages, given);
    description.isPart = true;
    description.state = {};
    for (const ShaderModule& module : given.modules) {
      description.needsLowering |= device.replacements.hasAnyFor(module.code->hash);
    }
    for (passes::Shader& shader : description.shaders) shader.isPlaceholder = true;
    return description;
  });
}

}  // namespace underpass::layer
