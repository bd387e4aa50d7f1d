#include "layer/stages/pipelines.h"

#include "layer/pipeline/describe.h"
#include "layer/stages/descriptors/set_layout.h"
#include "layer/stages/stages.h"
#include "passes/prepass/raster_shader.h"

namespace underpass::layer::stages {
namespace {

constexpr VkDynamicState kOfKernels[] = {
    VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,       VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
    VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,         VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE,
    VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
    VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT};

constexpr VkVertexInputBindingDescription kRasterBindings[] = {
    {kRecordsLocation, 16, VK_VERTEX_INPUT_RATE_INSTANCE},
    {kLayerLocation, 16, VK_VERTEX_INPUT_RATE_INSTANCE}};
constexpr VkVertexInputAttributeDescription kRasterAttributes[] = {
    {kRecordsLocation, kRecordsLocation, VK_FORMAT_R32G32B32A32_UINT},
    {kLayerLocation, kLayerLocation, VK_FORMAT_R32_UINT}};

constexpr auto kStreamState = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT;

VertexInput copyOf(const VkPipelineVertexInputStateCreateInfo& state) {
  VertexInput input;
  const auto* divisors = findInChain<VkPipelineVertexInputDivisorStateCreateInfoEXT>(
      state.pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT);
  for (const auto& [binding, stride, rate] :
       std::span(state.pVertexBindingDescriptions, state.vertexBindingDescriptionCount)) {
    input.bindings.push_back(
        {.binding = binding, .stride = stride, .inputRate = rate, .divisor = 1});
    for (uint32_t i = 0; divisors && i < divisors->vertexBindingDivisorCount; ++i) {
      const VkVertexInputBindingDivisorDescriptionEXT& given = divisors->pVertexBindingDivisors[i];
      if (given.binding == binding) input.bindings.back().divisor = given.divisor;
    }
  }
  for (const auto& [location, binding, format, offset] :
       std::span(state.pVertexAttributeDescriptions, state.vertexAttributeDescriptionCount)) {
    input.attributes.push_back(
        {.location = location, .binding = binding, .format = format, .offset = offset});
  }
  return input;
}

std::optional<VkPipelineRobustnessCreateInfoEXT> robustnessOf(
    const VkGraphicsPipelineCreateInfo& info, spv::ExecutionModel model) {
  constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
  const std::span stages(info.pStages, info.stageCount);
  const auto stage =
      std::ranges::find(stages, stageBit(model), &VkPipelineShaderStageCreateInfo::stage);
  for (const void* chain : {stage->pNext, info.pNext}) {
    if (const auto* found = findInChain<VkPipelineRobustnessCreateInfoEXT>(chain, kType)) {
      VkPipelineRobustnessCreateInfoEXT alone = *found;
      alone.pNext = nullptr;
      return alone;
    }
  }
  return std::nullopt;
}

void makeLayout(Stages& stages, const PipelineLayout& own, VkShaderStageFlags stage,
                uint32_t usedSets, StreamedPipeline::Kernel& kernel) {
  std::vector<VkDescriptorSetLayout> handles;
  for (uint32_t i = 0; i < std::min<size_t>(own.sets.size(), 32) && usedSets >> i != 0; ++i) {
    const SetLayout* set = usedSets >> i & 1 ? own.sets[i].get() : nullptr;
    if (!set) {
      handles.push_back(stages.kernels.emptySetLayout());
      continue;
    }
    std::shared_ptr<KernelSetLayout> ofCopy = set->forKernelOf(stage, stages);
    handles.push_back(ofCopy ? ofCopy->handle() : set->handle);
    kernel.sets.push_back({i, std::move(ofCopy)});
  }
  kernel.layoutCleanup = stages.kernels.makeLayout(handles, kernel.layout);
}

}  // namespace

DrawState DrawState::fixedBy(const VkGraphicsPipelineCreateInfo& info, bool tessellates) {
  DrawState state;
  auto fix = [&](auto& member, VkDynamicState which, auto value) {
    if (!isDynamic(info, which)) member = value;
  };
  if (const auto* assembly = info.pInputAssemblyState) {
    fix(state.topology, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, assembly->topology);
    fix(state.restarts, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
        assembly->primitiveRestartEnable);
  }
  const auto* tessellation = tessellates ? info.pTessellationState : nullptr;
  const auto* origin = findInChain<VkPipelineTessellationDomainOriginStateCreateInfo>(
      tessellation, VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO);
  fix(state.patchVertices, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
      tessellation ? tessellation->patchControlPoints : 1);
  fix(state.hasLowerLeftOrigin, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
      origin && origin->domainOrigin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT);
  const auto* raster = info.pRasterizationState;
  const auto* provoking = findInChain<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(
      raster, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
  const auto* stream =
      findInChain<VkPipelineRasterizationStateStreamCreateInfoEXT>(raster, kStreamState);
  fix(state.provokesLast, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT,
      provoking && provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT);
  fix(state.rasterStream, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT,
      stream ? stream->rasterizationStream : 0);
  fix(state.polygonMode, VK_DYNAMIC_STATE_POLYGON_MODE_EXT,
      raster ? raster->polygonMode : VK_POLYGON_MODE_FILL);
  return state;
}

DrawState DrawState::completedBy(const DrawState& dynamic) const {
  auto either = [&](auto member) { return this->*member ? this->*member : dynamic.*member; };
  return {either(&DrawState::topology),      either(&DrawState::restarts),
          either(&DrawState::patchVertices), either(&DrawState::hasLowerLeftOrigin),
          either(&DrawState::provokesLast),  either(&DrawState::rasterStream),
          either(&DrawState::polygonMode)};
}

bool hasAdjacency(VkPrimitiveTopology topology) {
  return topology >= VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY &&
         topology <= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
}

bool isNative(VkPrimitiveTopology topology, const passes::Target& target) {
  if (topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST)
    return !target.emulates(passes::kTessellationShaderFeature);
  return !hasAdjacency(topology) || !target.emulates(passes::kGeometryShaderFeature);
}

HeldPipeline::HeldPipeline(const Stages& stages, Variant own, const DrawState& fixed,
                           Needs possible, Compile compile)
    : stages_(stages), fixed_(fixed), possible_(possible), compile_(std::move(compile)) {
  variants_[0] = std::move(own);
}

bool HeldPipeline::maySortLayers() const {
  return own().streamed ? own().streamed->plan.sortsLayers : possible_.layers && possible_.outlines;
}

Needs HeldPipeline::needsOf(const DrawState& dynamic, bool passSortsLayers) const {
  const VkPolygonMode mode = dynamic.polygonMode.value_or(VK_POLYGON_MODE_FILL);
  return {(possible_.streams && dynamic.topology && hasAdjacency(*dynamic.topology)) ||
              (possible_.layers && passSortsLayers),
          possible_.outlines && (mode == VK_POLYGON_MODE_LINE || mode == VK_POLYGON_MODE_POINT)};
}

// Other threads that need it wait, since they could do nothing but compile it too.
const Variant& HeldPipeline::variant(Needs needs) const {
  if (!needs.streams && !needs.outlines) return own();
  const std::lock_guard lock(mutex_);
  Variant& variant = variants_[(needs.streams ? 1 : 0) + (needs.outlines ? 2 : 0)];
  if (variant.handle != VK_NULL_HANDLE) return variant;
  const Variant made = compile_(needs);
  cleanups_.emplace_back([&stages = stages_, handle = made.handle] {
    stages.device.records.remove(handle);
    stages.driver.DestroyPipeline(stages.device.handle, handle, nullptr);
  });
  return variant = made.streamed ? made : own();
}

std::shared_ptr<const StreamedPipeline> makeStreamedPipeline(
    Stages& stages, const VkGraphicsPipelineCreateInfo& info, const PrepassPlan& plan,
    VkPipelineCache cache, const KernelWatcher& beforeEach) {
  auto streamed = std::make_shared<StreamedPipeline>();
  streamed->plan = plan;
  streamed->plan.kernels.clear();
  streamed->layout = stages.pipelineLayouts.find(info.layout);
  if (!streamed->layout) throw DriverFailure{VK_ERROR_UNKNOWN};
  if (!isDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
    streamed->vertexInput = copyOf(*info.pVertexInputState);
  }
  streamed->hasDynamicStrides =
      !streamed->vertexInput || isDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);

  constexpr VkFlags kInherited = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                                 VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  for (const auto& [shader, sets] : plan.kernels) {
    StreamedPipeline::Kernel& kernel = streamed->kernels.at(shader.stage);
    makeLayout(stages, *streamed->layout, stageBit(shader.stage), sets, kernel);
    const auto robustness = robustnessOf(info, shader.stage);
    const VkComputePipelineCreateInfo compute{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .pNext = robustness ? &*robustness : nullptr,
        .flags = static_cast<VkFlags>(pipelineFlags(info.flags, info.pNext) & kInherited),
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = kernel.layout};
    const auto afterwards = beforeEach(shader, compute);
    try {
      kernel.cleanup = stages.kernels.makePipeline(compute, shader.code, cache, kernel.pipeline);
    } catch (const DriverFailure& failure) {
      afterwards(failure.result);
      throw;
    }
    afterwards(VK_SUCCESS);
  }
  return streamed;
}

RasterPipelineState::RasterPipelineState(VkGraphicsPipelineCreateInfo& info,
                                         const PrepassPlan& plan)
    : input_{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
             .vertexBindingDescriptionCount = plan.sortsLayers ? 2U : 1U,
             .pVertexBindingDescriptions = kRasterBindings,
             .vertexAttributeDescriptionCount = plan.sortsLayers ? 2U : 1U,
             .pVertexAttributeDescriptions = kRasterAttributes},
      assembly_{.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO} {
  constexpr VkPrimitiveTopology kLists[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  assembly_.topology = kLists[static_cast<size_t>(plan.primitive())];
  info.pVertexInputState = &input_;
  info.pInputAssemblyState = &assembly_;
  info.pTessellationState = nullptr;
  if (info.pRasterizationState) {
    rasterization_ = *info.pRasterizationState;
    rasterizationChain_ = ChainCopy(rasterization_.pNext);
    rasterizationChain_.remove(kStreamState);
    rasterization_.pNext = rasterizationChain_.head();
    info.pRasterizationState = &rasterization_;
  }
  if (!info.pDynamicState) return;
  dynamic_ = *info.pDynamicState;
  states_.assign(dynamic_.pDynamicStates, dynamic_.pDynamicStates + dynamic_.dynamicStateCount);
  std::erase_if(states_,
                [](VkDynamicState state) { return std::ranges::count(kOfKernels, state); });
  dynamic_.dynamicStateCount = static_cast<uint32_t>(states_.size());
  dynamic_.pDynamicStates = states_.data();
  info.pDynamicState = &dynamic_;
}

}  // namespace underpass::layer::stages
