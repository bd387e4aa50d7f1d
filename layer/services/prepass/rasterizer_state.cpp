#include "layer/services/prepass/rasterizer_state.h"

#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

using Info = VkGraphicsPipelineCreateInfo;
using passes::prepass::kMostViewports;

constexpr std::pair<VkDynamicState, CommandId> kCommands[] = {
    {VK_DYNAMIC_STATE_VIEWPORT, cmd::SetViewport::kId},
    {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, cmd::SetViewportWithCount::kId},
    {VK_DYNAMIC_STATE_SCISSOR, cmd::SetScissor::kId},
    {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, cmd::SetScissorWithCount::kId},
    {VK_DYNAMIC_STATE_CULL_MODE, cmd::SetCullMode::kId},
    {VK_DYNAMIC_STATE_FRONT_FACE, cmd::SetFrontFace::kId},
    {VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT, cmd::SetDepthClampEnableEXT::kId},
    {VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT, cmd::SetDepthClipEnableEXT::kId},
    {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT,
     cmd::SetDepthClipNegativeOneToOneEXT::kId},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, cmd::SetDepthBiasEnable::kId},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, cmd::SetDepthBias::kId},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, cmd::SetDepthBias2EXT::kId},
    {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, cmd::SetStencilTestEnable::kId},
    {VK_DYNAMIC_STATE_STENCIL_OP, cmd::SetStencilOp::kId},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, cmd::SetStencilCompareMask::kId},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, cmd::SetStencilWriteMask::kId},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, cmd::SetStencilReference::kId}};

template <class T>
void setSome(std::array<T, kMostViewports>& all, uint32_t first, uint32_t count, const T* given) {
  for (uint32_t i = 0; given && i < count && first + i < all.size(); ++i) all[first + i] = given[i];
}

VkDepthBiasRepresentationInfoEXT biasUnitIn(const void* chain) {
  const auto* given = find<VkDepthBiasRepresentationInfoEXT>(chain);
  return given ? *given : VkDepthBiasRepresentationInfoEXT{};
}

void followStencil(VkStencilOpState& state, VkStencilFaceFlags face, const Command& command) {
  auto sets = [&](const auto* it) { return it && (it->faceMask & face); };
  if (const auto* it = command.tryAs<cmd::SetStencilOp>(); sets(it)) {
    state.failOp = it->failOp;
    state.passOp = it->passOp;
    state.depthFailOp = it->depthFailOp;
    state.compareOp = it->compareOp;
  }
  if (const auto* it = command.tryAs<cmd::SetStencilCompareMask>(); sets(it))
    state.compareMask = it->compareMask;
  if (const auto* it = command.tryAs<cmd::SetStencilWriteMask>(); sets(it))
    state.writeMask = it->writeMask;
  if (const auto* it = command.tryAs<cmd::SetStencilReference>(); sets(it))
    state.reference = it->reference;
}

VkFormat depthFormatOf(const Device& device, const Info& info) {
  const auto pass = device.objects.find<RenderPass>(info.renderPass);
  if (!pass) {
    const auto* rendering = find<VkPipelineRenderingCreateInfo>(info.pNext);
    return rendering ? rendering->depthAttachmentFormat : VK_FORMAT_UNDEFINED;
  }
  if (!pass->subpasses.at(info.subpass).depthStencil) return VK_FORMAT_UNDEFINED;
  return pass->withInfo([&](const auto& it) {
    return it.pAttachments[it.pSubpasses[info.subpass].pDepthStencilAttachment->attachment].format;
  });
}

}  // namespace

void RasterizerState::follow(const Command& command) {
  if (const auto* it = command.tryAs<cmd::SetViewport>()) {
    setSome(viewports, it->firstViewport, it->viewportCount, it->pViewports);
  }
  if (const auto* it = command.tryAs<cmd::SetViewportWithCount>()) {
    setSome(viewports, 0, viewportCount = it->viewportCount, it->pViewports);
  }
  if (const auto* it = command.tryAs<cmd::SetScissor>()) {
    setSome(scissors, it->firstScissor, it->scissorCount, it->pScissors);
  }
  if (const auto* it = command.tryAs<cmd::SetScissorWithCount>()) {
    setSome(scissors, 0, it->scissorCount, it->pScissors);
  }
  if (const auto* it = command.tryAs<cmd::SetCullMode>()) cullMode = it->cullMode;
  if (const auto* it = command.tryAs<cmd::SetFrontFace>()) frontFace = it->frontFace;
  if (const auto* it = command.tryAs<cmd::SetDepthClampEnableEXT>())
    clampsDepth = it->depthClampEnable;
  if (const auto* it = command.tryAs<cmd::SetDepthClipEnableEXT>()) depthClip = it->depthClipEnable;
  if (const auto* it = command.tryAs<cmd::SetDepthClipNegativeOneToOneEXT>()) {
    hasNegativeDepths = it->negativeOneToOne;
  }
  if (const auto* it = command.tryAs<cmd::SetDepthBiasEnable>()) isBiased = it->depthBiasEnable;
  if (const auto* it = command.tryAs<cmd::SetDepthBias>()) {
    bias = {{}, nullptr, it->depthBiasConstantFactor, it->depthBiasClamp, it->depthBiasSlopeFactor};
    biasUnit = {};
  }
  if (const auto* it = command.tryAs<cmd::SetDepthBias2EXT>()) {
    bias = *it->pDepthBiasInfo;
    biasUnit = biasUnitIn(bias.pNext);
  }
  if (const auto* it = command.tryAs<cmd::SetStencilTestEnable>())
    testsStencil = it->stencilTestEnable;
  if (!stencil) return;
  followStencil((*stencil)[0], VK_STENCIL_FACE_FRONT_BIT, command);
  followStencil((*stencil)[1], VK_STENCIL_FACE_BACK_BIT, command);
}

FixedRasterizerState::FixedRasterizerState(const Device& device, GraphicsState& pipeline,
                                           bool isOutlined, bool isForBacks) {
  for (const auto& [state, command] : kCommands) {
    if (pipeline.isDynamic(state)) dynamic_.push_back(command);
  }
  read(pipeline);
  takeViewports(pipeline);
  if (!isOutlined) return;
  takePolygonState(device, pipeline);
  takeStencilState(device, pipeline, isForBacks);
}

void FixedRasterizerState::read(const GraphicsState& pipeline) {
  const Info& info = pipeline.info();
  if (const auto* it = info.pViewportState) {
    fixed_.viewportCount = it->viewportCount;
    setSome(fixed_.viewports, 0, it->viewportCount, it->pViewports);
    setSome(fixed_.scissors, 0, it->scissorCount, it->pScissors);
    const auto* control = find<VkPipelineViewportDepthClipControlCreateInfoEXT>(it->pNext);
    fixed_.hasNegativeDepths = control && control->negativeOneToOne;
  }
  if (const auto* it = info.pRasterizationState) {
    fixed_.cullMode = it->cullMode;
    fixed_.frontFace = it->frontFace;
    fixed_.clampsDepth = it->depthClampEnable;
    const auto* clip = find<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(it->pNext);
    if (clip) fixed_.depthClip = clip->depthClipEnable;
    fixed_.isBiased = it->depthBiasEnable;
    fixed_.bias = {.depthBiasConstantFactor = it->depthBiasConstantFactor,
                   .depthBiasClamp = it->depthBiasClamp,
                   .depthBiasSlopeFactor = it->depthBiasSlopeFactor};
    fixed_.biasUnit = biasUnitIn(it->pNext);
  }
}

void FixedRasterizerState::takeViewports(GraphicsState& pipeline) {
  taken_ |= kViewportState;
  auto& state = pipeline.edit(&Info::pViewportState);
  state = {.sType = state.sType, .pNext = state.pNext, .viewportCount = 1, .scissorCount = 1};
  pipeline.makeStatic({VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT});
  pipeline.makeDynamic({VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR});
}

// A driver may bias lines too.
void FixedRasterizerState::takePolygonState(const Device& device, GraphicsState& pipeline) {
  taken_ |= kDepthBiasState;
  fixed_.depthFormat = depthFormatOf(device, pipeline.info());
  auto& raster = pipeline.edit(&Info::pRasterizationState);
  raster.depthBiasEnable = VK_FALSE;
  raster.depthBiasClamp = 0;
  pipeline.makeStatic({VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, VK_DYNAMIC_STATE_DEPTH_BIAS});
  if (!device.offer.driver().has("conservativePointAndLineRasterization")) {
    pipeline.copier->remove<VkPipelineRasterizationConservativeStateCreateInfoEXT>(raster.pNext);
  }
}

// It takes all lines and points to face the front.
void FixedRasterizerState::takeStencilState(const Device& device, GraphicsState& pipeline,
                                            bool isForBacks) {
  const auto* tests = pipeline.info().pDepthStencilState;
  if (!(tests && tests->stencilTestEnable) &&
      !pipeline.isDynamic(VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE)) {
    return;
  }
  taken_ |= kStencilState;
  fixed_.testsStencil = true;
  fixed_.stencil =
      tests ? std::array{tests->front, tests->back} : std::array<VkStencilOpState, 2>{};
  pipeline.makeDynamic({VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
                        VK_DYNAMIC_STATE_STENCIL_REFERENCE});
  fixed_.setsStencilOps = device.offer.driver().has("extendedDynamicState") ||
                          pipeline.isDynamic(VK_DYNAMIC_STATE_STENCIL_OP);
  if (fixed_.setsStencilOps) pipeline.makeDynamic({VK_DYNAMIC_STATE_STENCIL_OP});
  if (isForBacks) pipeline.edit(&Info::pDepthStencilState).front = (*fixed_.stencil)[1];
}

RasterizerState FixedRasterizerState::completedBy(const StateCommands& commands) const {
  RasterizerState state = fixed_;
  for (const Command* command : commands.list()) {
    if (std::ranges::count(dynamic_, command->id) > 0) state.follow(*command);
  }
  state.viewportCount = std::min(state.viewportCount, kMostViewports);
  return state;
}

}  // namespace underpass::layer
