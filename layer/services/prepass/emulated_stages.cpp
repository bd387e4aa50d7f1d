// The pipeline step that takes over a pipeline's first stages.

#include "layer/services/prepass/emulated_stages.h"

#include "layer/services/prepass/draw_writer.h"
#include "layer/services/prepass/vertex_sources.h"
#include "layer/services/programs/draw_encoder.h"
#include "passes/prepass/raster_shader.h"

namespace underpass::layer {
namespace {

using Info = VkGraphicsPipelineCreateInfo;

const SweptPass& passOf(const Draw& draw) { return draw.buffer.recordingData.get<SweptPass>(); }
bool isInLayeredPass(const Draw& draw) { return passOf(draw).maySortLayers; }
bool isCaptured(const Draw& draw) { return passOf(draw).isCapturing; }
bool isGenerated(const Draw& draw) {
  return draw.command && draw.command->id == cmd::ExecuteGeneratedCommandsEXT::kId;
}

// Null if the driver runs them.
const EmulatedStages* stagesOf(const Variant& variant) {
  return variant.fetchesVertices() ? static_cast<const EmulatedStages*>(variant.steps.back().get())
                                   : nullptr;
}

void describe(const Device& device, const GraphicsState& state, LoweringRequest& request) {
  const Info& info = state.info();
  passes::PipelineState& own = request.state;
  const auto pass = device.objects.find<RenderPass>(info.renderPass);
  const auto* rendering = find<VkPipelineRenderingCreateInfo>(info.pNext);
  own.raster.isMultiview = pass ? pass->viewMasks.at(0) != 0 : rendering && rendering->viewMask;
  // Shader objects have no layout, and nor has a pipeline that uses descriptor heaps.
  const auto layout = device.objects.find<PipelineLayout>(info.layout);
  own.keepsItsStages = !layout || own.raster.isBoundIndirectly;
  if (own.keepsItsStages || request.isPart) return;
  if (request.has(spv::ExecutionModelGeometry)) {
    own.canMergeDescriptors = canMergeGeometryBindings(device, *layout);
  }
  own.fetch.joinsLines = state.fixed.stipples == true;
  if (state.fixed.vertexInput) own.fetch.formats = formatsOf(*state.fixed.vertexInput, nullptr);
}

passes::FetchState fetchStateOf(const Draw& draw) {
  const EmulatedStages* own = stagesOf(draw.program.own);
  const SweptPass& pass = passOf(draw);
  const bool restarts = draw.state.restarts == true && draw.command && isIndexed(*draw.command);
  // Fused, it would take a draw for each that it may have.
  constexpr uint32_t kMostFusedCommands = 4096;
  const bool isOpenEnded =
      draw.command && isCounted(*draw.command) &&
      indirectDrawsOf(draw.buffer.device, *draw.command).value().most > kMostFusedCommands;
  const bool hasLines = !own || own->plan.primitive() == passes::Primitive::Lines ||
                        draw.state.polygonMode == VK_POLYGON_MODE_LINE;
  const bool needsPatchSize = own && own->plan.tessellation &&
                              own->plan.tessellation->needsPatchSize &&
                              !draw.program.fixed.patchVertices;
  return {
      .forbidsFusing = (!own || own->plan.fused) &&
                       (restarts || isOpenEnded || pass.isCapturing || pass.isCounted),
      .joinsLines = draw.program.fixed.stipples.value_or(hasLines && draw.state.stipples == true),
      .patchVertices = needsPatchSize ? draw.state.patchVertices : std::nullopt,
      .formats = formatsOf(draw.state.vertexInput.value_or(VertexInput{}), &draw)};
}

void vary(const GraphicsState&, const PipelinePlan& plan, Program& program) {
  const LoweringRequest& request = plan.request;
  if (request.state.keepsItsStages) return;
  program.fetchStateOf = fetchStateOf;
  program.ownFetchState = request.state.fetch;
  std::vector<VariantRule>& rules = program.rules;
  // Lines and points show where clipping cuts.
  if (plan.lowered.variesWithPolygonMode) {
    rules.push_back({[](const Draw& draw) {
                       return draw.state.polygonMode == VK_POLYGON_MODE_LINE ||
                              draw.state.polygonMode == VK_POLYGON_MODE_POINT;
                     },
                     [](passes::PipelineState& state) { state.raster.fillsPolygons = false; }});
  }
  if (plan.lowered.variesWithPolygonMode ||
      (plan.lowered.prepass && plan.lowered.prepass->clipping)) {
    rules.push_back(
        {isGenerated, [](passes::PipelineState& state) { state.keepsItsStages = true; }});
  }
  if (plan.lowered.prepass) return;
  auto hasAny = [&](bool ShaderCode::*fact) {
    return std::ranges::any_of(request.sources, [&](auto& it) { return *it.module.code.*fact; });
  };
  // The driver cannot choose layers in a pass that is played for each.
  if (!request.target.writesLayers && hasAny(&ShaderCode::mayWriteLayer)) {
    rules.push_back({isInLayeredPass, fetchVertices});
  }
  if (hasAny(&ShaderCode::mayCapture)) rules.push_back({isCaptured, fetchVertices});
}

std::shared_ptr<const PipelineLayout> layoutOf(const PipelineBuild& build) {
  auto own = build.device.objects.find<PipelineLayout>(build.state.info().layout);
  if (!own) ir::unsupported("it has no live pipeline layout");
  return own;
}

// Each of its bindings has one element, which a fused shader must get in every instance.
void setRasterInput(GraphicsState& state, const PrepassPlan& plan) {
  std::vector<VkVertexInputBindingDescription2EXT> bindings;
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
  auto add = [&](uint32_t binding, uint32_t firstLocation, size_t count) {
    if (count == 0) return;
    bindings.push_back({.binding = binding,
                        .stride = plan.fused ? 0U : 16,
                        .inputRate = VK_VERTEX_INPUT_RATE_INSTANCE,
                        .divisor = 1});
    for (uint32_t i = 0; i < count; ++i) {
      attributes.push_back({.location = firstLocation + i,
                            .binding = binding,
                            .format = VK_FORMAT_R32G32B32A32_UINT,
                            .offset = 16 * i});
    }
  };
  add(kDrawBinding, kDrawLocation, (plan.fused ? sizeof(Assembly) : sizeof(StoredDraw)) / 16);
  add(kSourcesBinding, kFirstSourceLocation, plan.fused ? plan.locations.size() : 0);
  add(kLayerBinding, kLayerLocation, plan.sortsLayers);
  state.setVertexInput({bindings, attributes});
}

void fitRasterShader(GraphicsState& state, const PrepassPlan& plan) {
  constexpr VkPrimitiveTopology kLists[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  setRasterInput(state, plan);
  auto& assembly = state.edit(&Info::pInputAssemblyState);
  assembly = {.sType = assembly.sType,
              .topology = plan.joinsLines ? VK_PRIMITIVE_TOPOLOGY_LINE_STRIP
                                          : kLists[static_cast<size_t>(plan.primitive())],
              .primitiveRestartEnable = plan.joinsLines};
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

std::shared_ptr<EmulatedStages> makeStages(PipelineBuild& build, const PrepassPlan& plan) {
  auto stages = std::make_shared<EmulatedStages>();
  stages->plan = plan;
  for (const StageKernel& it : std::exchange(stages->plan.kernels, {})) {
    stages->kernels.at(it.shader.stage) = kernelFor(build, *layoutOf(build), it);
  }
  if (!plan.fused || plan.fused->geometrySets == 0) return stages;
  StageLayout layout(build.device, *layoutOf(build), plan.fused->geometrySets, plan.fused->sets);
  if (!layout.layout()) return stages;
  build.state.edit().layout = layout.layout()->handle;
  stages->fusedLayout = std::move(layout);
  return stages;
}

void edit(PipelineBuild& build) {
  if (!build.plan.dropsStages()) return;
  GraphicsState& state = build.state;
  if (const std::optional<PrepassPlan>& plan = build.plan.lowered.prepass) {
    if (plan->sortsLayers && plan->readsInputAttachments &&
        (state.flags() & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)) {
      ir::unsupported(
          "this driver cannot draw to chosen layers with input attachments in a descriptor buffer");
    }
    const std::shared_ptr<EmulatedStages> stages = makeStages(build, *plan);
    build.variant.steps.push_back(stages);
    build.variant.ownState = kVertexState;
    build.variant.isFused = plan->fused.has_value();
    if (plan->sortKeys) {
      const bool isOutlined = plan->outline != passes::Outline::None;
      build.variant.ownState |=
          stages->rasterizer
              .emplace(build.device, state, isOutlined, build.plan.request.state.outlinesBacks)
              .taken();
    }
    fitRasterShader(state, *plan);
  } else if (state.parts & kVertexInputPart) {
    // A library's, which only holds a place.
    auto& assembly = state.edit(&Info::pInputAssemblyState);
    assembly = {.sType = assembly.sType, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  }
  state.edit().pTessellationState = nullptr;
  constexpr VkFlags kKept = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
  std::erase_if(state.stages, [](const ShaderStage& it) { return !(it.info.stage & kKept); });
}

}  // namespace

const PipelineStep kPrepassStep{describe, vary, edit};

void EmulatedStages::take(Draw draw, DrawEncoder& encoder) const {
  if (!passOf(draw).addDraw) ir::unsupported("a draw is outside a render pass");
  encoder.bind(*draw.variant);
  if (fusedLayout && encoder.lendSets(*draw.variant)) {
    fusedLayout->bind(draw.buffer, *draw.buffer.state().bound.sets,
                      [&](const Command& command) { encoder.emit(command); });
  }
  passOf(draw).addDraw(draw, *this);
}

void fetchVertices(passes::PipelineState& state) { state.fetchesVertices = true; }

bool leavesLayersToDriver(const Program& program) {
  return std::ranges::count(program.rules, &isInLayeredPass, &VariantRule::applies) > 0;
}

bool sortsLayers(const Draw& draw) {
  if (const EmulatedStages* own = stagesOf(draw.program.own)) return own->plan.sortsLayers;
  return leavesLayersToDriver(draw.program) &&
         std::ranges::any_of(draw.program.rules, [&](auto& rule) { return rule.applies(draw); });
}

}  // namespace underpass::layer
