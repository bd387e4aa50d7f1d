// The pipeline step that hands a pipeline's first stages to kernels.

#include "layer/services/prepass/kernels.h"

#include "layer/services/programs/draw_encoder.h"
#include "passes/prepass/raster_shader.h"

namespace underpass::layer {
namespace {

using Info = VkGraphicsPipelineCreateInfo;

const SweptPass& passOf(const Draw& draw) { return draw.buffer.recordingData.get<SweptPass>(); }
bool isInLayeredPass(const Draw& draw) { return passOf(draw).maySortLayers; }
bool isCaptured(const Draw& draw) { return passOf(draw).isCapturing; }

void describe(const Device& device, const GraphicsState& state, LoweringRequest& request) {
  const auto pass = device.objects.find<RenderPass>(state.info().renderPass);
  const auto* rendering = find<VkPipelineRenderingCreateInfo>(state.info().pNext);
  request.state.raster.isMultiview = pass ? pass->isMultiview : rendering && rendering->viewMask;
}

void vary(const GraphicsState&, const PipelinePlan& plan, std::vector<VariantRule>& rules) {
  const LoweringRequest& request = plan.request;
  // Lines and points show where clipping cuts.
  if (plan.lowered.variesWithPolygonMode) {
    rules.push_back({[](const Draw& draw) {
                       return draw.state.polygonMode == VK_POLYGON_MODE_LINE ||
                              draw.state.polygonMode == VK_POLYGON_MODE_POINT;
                     },
                     [](passes::PipelineState& state) { state.raster.fillsPolygons = false; }});
  }
  if (plan.lowered.prepass) return;
  // The driver's own geometry shader cannot draw in a pass that is played for each layer.
  if (!request.target.writesLayers && request.has(spv::ExecutionModelGeometry)) {
    rules.push_back({isInLayeredPass, runInCompute});
  }
  if (std::ranges::any_of(request.sources, [](auto& it) { return it.module.code->mayCapture; })) {
    rules.push_back({isCaptured, runInCompute});
  }
}

std::shared_ptr<const PipelineLayout> makeLayout(const Device& device, const PipelineLayout& own,
                                                 const StageKernel& source,
                                                 Kernels::Kernel& kernel) {
  std::shared_ptr<const SetLayout> empty;
  std::vector<VkDescriptorSetLayout> handles;
  for (uint32_t i = 0; i < std::min<size_t>(own.sets.size(), 32) && source.sets >> i != 0; ++i) {
    if (const SetLayout* set = source.sets >> i & 1 ? own.sets[i].get() : nullptr) {
      auto ofCopy = KernelSetLayout::of(device, *set, stageBit(source.shader.stage));
      handles.push_back(ofCopy ? ofCopy->handle() : set->handle);
      kernel.sets.push_back({i, std::move(ofCopy)});
      continue;
    }
    const VkDescriptorSetLayoutCreateInfo nothing{kStructureType<VkDescriptorSetLayoutCreateInfo>};
    if (!empty) empty = makeObject(device, nothing);
    handles.push_back(empty->handle);
  }
  return makeKernelLayout(device, handles);
}

// A kernel has a file of its own in a dump.
PipelinePlan planOf(const PipelineBuild& build, passes::LoweredShader kernel) {
  const std::string note = "kernel for " + kernel.name;
  kernel.stage = spv::ExecutionModelGLCompute;
  return {.request = {.target = build.device.service<Pipelines>().target},
          .lowered = {.shaders = {std::move(kernel)}},
          .notes = {note}};
}

void makeKernel(const PipelineBuild& build, const StageKernel& source, Kernels::Kernel& kernel) {
  const Device& device = build.device;
  const GraphicsState& state = build.state;
  const auto own = device.objects.find<PipelineLayout>(state.info().layout);
  if (!own) ir::unsupported("it has no live pipeline layout");
  const auto layout = makeLayout(device, *own, source, kernel);
  VkComputePipelineCreateInfo info = kernelInfo(*layout);
  info.flags = state.flags() & (VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                                VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
  for (const void* chain :
       {state.stage(stageBit(source.shader.stage))->info.pNext, state.info().pNext}) {
    const auto* robustness = find<VkPipelineRobustnessCreateInfo>(chain);
    if (robustness && !info.pNext) state.copier->add(info.pNext, *robustness);
  }
  const Pipelines& pipelines = device.service<Pipelines>();
  const auto observation = pipelines.observer
                               ? pipelines.observe(planOf(build, source.shader), info)
                               : pipelines.unobserved;
  try {
    kernel.pipeline = compileKernel(device, info, source.shader.code, build.cache);
  } catch (const DriverFailure& failure) {
    observation->setResult(failure.result);
    throw;
  }
  observation->setResult(VK_SUCCESS);
}

// The raster shader has attributes of its own, and draws a list.
void fitRasterShader(GraphicsState& state, const PrepassPlan& plan) {
  static constexpr VkVertexInputBindingDescription kBindings[] = {
      {kRecordsLocation, 16, VK_VERTEX_INPUT_RATE_INSTANCE},
      {kLayerLocation, 16, VK_VERTEX_INPUT_RATE_INSTANCE}};
  static constexpr VkVertexInputAttributeDescription kAttributes[] = {
      {kRecordsLocation, kRecordsLocation, VK_FORMAT_R32G32B32A32_UINT},
      {kLayerLocation, kLayerLocation, VK_FORMAT_R32_UINT}};
  constexpr VkPrimitiveTopology kLists[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const uint32_t count = plan.sortsLayers ? 2 : 1;
  auto& input = state.edit(&Info::pVertexInputState);
  input = {input.sType, nullptr, 0, count, kBindings, count, kAttributes};
  auto& assembly = state.edit(&Info::pInputAssemblyState);
  assembly = {.sType = assembly.sType, .topology = kLists[static_cast<size_t>(plan.primitive())]};
  if (state.info().pRasterizationState) {
    state.copier->remove<VkPipelineRasterizationStateStreamCreateInfoEXT>(
        state.edit(&Info::pRasterizationState).pNext);
  }
  state.makeStatic({VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
                    VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE,
                    VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
                    VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
                    VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT});
  // It is made from another stage, whose values it has already.
  for (ShaderStage& it : state.stages) {
    if (it.info.stage == VK_SHADER_STAGE_VERTEX_BIT) it.info.pSpecializationInfo = nullptr;
  }
}

void edit(PipelineBuild& build) {
  if (!build.plan.dropsStages()) return;
  GraphicsState& state = build.state;
  if (const std::optional<PrepassPlan>& plan = build.plan.lowered.prepass) {
    auto kernels = std::make_shared<Kernels>();
    kernels->plan = *plan;
    for (const StageKernel& it : std::exchange(kernels->plan.kernels, {})) {
      makeKernel(build, it, kernels->byStage.at(it.shader.stage));
    }
    build.variant.steps.push_back(std::move(kernels));
    build.variant.runsInCompute = true;
    fitRasterShader(state, *plan);
  } else if (state.parts & kVertexInputPart) {
    // A library's, which only holds a place.
    auto& assembly = state.edit(&Info::pInputAssemblyState);
    assembly = {.sType = assembly.sType, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  }
  state.edit().pTessellationState = nullptr;
  std::erase_if(state.stages, [](const ShaderStage& it) {
    return !(it.info.stage & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT));
  });
}

}  // namespace

const PipelineStep kPrepassStep{describe, vary, edit};

void Kernels::take(Draw draw, DrawEncoder& encoder) const {
  if (!passOf(draw).addDraw) ir::unsupported("a draw is outside a render pass");
  encoder.bind(*draw.variant);
  passOf(draw).addDraw(draw, *this);
}

void runInCompute(passes::PipelineState& state) { state.runsInCompute = true; }

bool maySortLayers(const Program& program) {
  if (program.own.runsInCompute) {
    return static_cast<const Kernels&>(*program.own.steps.back()).plan.sortsLayers;
  }
  auto count = [&](auto applies) {
    return static_cast<size_t>(std::ranges::count(program.rules, applies, &VariantRule::applies));
  };
  // It has a geometry shader, and the state of a draw alone can move that into compute.
  return count(isInLayeredPass) > 0 && program.rules.size() > 1 + count(isCaptured);
}

}  // namespace underpass::layer
