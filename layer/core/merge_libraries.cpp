// The part of GraphicsState that makes one pipeline of linked libraries.

#include "layer/core/graphics_state.h"

namespace underpass::layer {
namespace {

using Robustness = VkPipelineRobustnessCreateInfo;

constexpr VkFlags64 kOfLibraries = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
                                   VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT |
                                   VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
// These are about one call, and say nothing of the state.
constexpr VkFlags64 kOfTheCall =
    VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT | VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT |
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
constexpr VkStructureType kNotTaken[] = {kStructureType<VkGraphicsPipelineLibraryCreateInfoEXT>,
                                         kStructureType<VkPipelineLibraryCreateInfoKHR>,
                                         kStructureType<VkPipelineCreateFlags2CreateInfo>,
                                         kStructureType<VkPipelineClipPlanesCreateInfoUNDERPASS>,
                                         kStructureType<Robustness>};

// The parts of a pipeline that have this state. A library's other dynamic states are ignored.
VkGraphicsPipelineLibraryFlagsEXT partsOf(VkDynamicState state) {
  switch (state) {
    case VK_DYNAMIC_STATE_VERTEX_INPUT_EXT:
    case VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE:
    case VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY:
    case VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE: return kVertexInputPart;
    case VK_DYNAMIC_STATE_VIEWPORT:
    case VK_DYNAMIC_STATE_SCISSOR:
    case VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT:
    case VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT:
    case VK_DYNAMIC_STATE_LINE_WIDTH:
    case VK_DYNAMIC_STATE_DEPTH_BIAS:
    case VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE:
    case VK_DYNAMIC_STATE_CULL_MODE:
    case VK_DYNAMIC_STATE_FRONT_FACE:
    case VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE:
    case VK_DYNAMIC_STATE_LINE_STIPPLE_EXT:
    case VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT:
    case VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT:
    case VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT:
    case VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT:
    case VK_DYNAMIC_STATE_POLYGON_MODE_EXT:
    case VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT:
    case VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT:
    case VK_DYNAMIC_STATE_EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT:
    case VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT:
    case VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT:
    case VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT:
    case VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT: return kPreRasterizationPart;
    case VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR:
      return kPreRasterizationPart | kFragmentShaderPart;
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS:
    case VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK:
    case VK_DYNAMIC_STATE_STENCIL_WRITE_MASK:
    case VK_DYNAMIC_STATE_STENCIL_REFERENCE:
    case VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE:
    case VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE:
    case VK_DYNAMIC_STATE_DEPTH_COMPARE_OP:
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE:
    case VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE:
    case VK_DYNAMIC_STATE_STENCIL_OP: return kFragmentShaderPart;
    case VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_MASK_EXT:
    case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT:
      return kFragmentShaderPart | kFragmentOutputPart;
    case VK_DYNAMIC_STATE_BLEND_CONSTANTS:
    case VK_DYNAMIC_STATE_LOGIC_OP_EXT:
    case VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT:
    case VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT:
    case VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT:
    case VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT:
    case VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT: return kFragmentOutputPart;
    // Vendors' and newer states count wherever they are named.
    default: return kAllParts;
  }
}

}  // namespace

GraphicsState GraphicsState::merge(const Device& device, const GraphicsLibrary& library) {
  const Info& link = library.own->info_;
  GraphicsState whole(device);
  whole.parts = kAllParts;
  whole.info_ = {.sType = link.sType,
                 .layout = link.layout,
                 .basePipelineHandle = link.basePipelineHandle,
                 .basePipelineIndex = link.basePipelineIndex};
  whole.edit(&Info::pDynamicState);
  for (size_t i = 0; i < library.parts.size(); ++i) {
    const auto* raster = whole.info_.pRasterizationState;
    const bool discards = raster && raster->rasterizerDiscardEnable &&
                          !whole.isDynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    if (library.parts[i] && !discards) whole.takePart(1U << i, *library.parts[i]);
  }
  // Parts that share a struct agree on it, but only the last has the attachments' formats.
  VkFlags64 flags = library.own->flags();
  bool hasFlags2 = false;
  for (const auto& source :
       {library.parts[3], library.parts[2], library.parts[1], library.parts[0], library.own}) {
    if (!source) continue;
    whole.takeChain(*source);
    whole.kept_.push_back(source);
    flags |= source->flags() & ~kOfTheCall;
    hasFlags2 |= find<VkPipelineCreateFlags2CreateInfo>(source->info_.pNext) != nullptr;
  }
  whole.settleChains(library);
  if (hasFlags2) whole.copier->editOrAdd<VkPipelineCreateFlags2CreateInfo>(whole.info_.pNext);
  whole.setFlags(flags & ~kOfLibraries);
  // DXVK's libraries leave a dynamic count at 0, which a whole pipeline may not.
  if (whole.info_.pMultisampleState && whole.info_.pMultisampleState->rasterizationSamples == 0) {
    auto& multisample = whole.edit(&Info::pMultisampleState);
    multisample.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
    multisample.pSampleMask = nullptr;  // It had no words.
  }
  whole.readFixedState();
  return whole;
}

void GraphicsState::takePart(VkFlags part, const GraphicsState& source) {
  const Info& given = source.info_;
  if (part == kVertexInputPart) {
    info_.pVertexInputState = given.pVertexInputState;
    info_.pInputAssemblyState = given.pInputAssemblyState;
  } else if (part == kPreRasterizationPart) {
    info_.pTessellationState = given.pTessellationState;
    info_.pViewportState = given.pViewportState;
    info_.pRasterizationState = given.pRasterizationState;
    info_.renderPass = given.renderPass;
    info_.subpass = given.subpass;
    if (info_.layout == VK_NULL_HANDLE) info_.layout = given.layout;
  } else {
    if (given.pMultisampleState) info_.pMultisampleState = given.pMultisampleState;
    if (part == kFragmentShaderPart) info_.pDepthStencilState = given.pDepthStencilState;
    if (part == kFragmentOutputPart) info_.pColorBlendState = given.pColorBlendState;
  }
  for (const VkDynamicState state : source.dynamic_) {
    if ((partsOf(state) & part) && !isDynamic(state)) dynamic_.push_back(state);
  }
  // A library's robustness is for its own stages alone.
  const auto* robustness = find<Robustness>(given.pNext);
  for (ShaderStage it : source.stages) {
    const bool isFragment = it.info.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    if (part != (isFragment ? kFragmentShaderPart : kPreRasterizationPart)) continue;
    it.info.module = VK_NULL_HANDLE;
    if (robustness && !find<Robustness>(it.info.pNext)) copier->add(it.info.pNext, *robustness);
    stages.push_back(std::move(it));
  }
}

void GraphicsState::takeChain(const GraphicsState& source) {
  if (source.lost) lost = source.lost;
  if (source.copier->unknown) copier->unknown = source.copier->unknown;
  for (auto* it = static_cast<const VkBaseInStructure*>(source.info_.pNext); it; it = it->pNext) {
    if (std::ranges::count(kNotTaken, it->sType) == 0 && !findType(info_.pNext, it->sType)) {
      copier->prepend(info_.pNext, it);
    }
  }
}

// For the structs of which one part has the last word.
void GraphicsState::settleChains(const GraphicsLibrary& library) {
  const GraphicsState* input = library.parts[0].get();
  const void* early = library.parts[1] ? library.parts[1]->info_.pNext : nullptr;
  // The output library may leave the view mask at 0.
  if (const auto* given = find<VkPipelineRenderingCreateInfo>(early)) {
    copier->edit<VkPipelineRenderingCreateInfo>(info_.pNext)->viewMask = given->viewMask;
  }
  for (const void* chain : {library.own->info_.pNext, early}) {
    using Planes = VkPipelineClipPlanesCreateInfoUNDERPASS;
    const auto* planes = find<Planes>(chain);
    if (planes && !find<Planes>(info_.pNext)) copier->add(info_.pNext, *planes);
  }
  // The vertex input library's robustness has no place in a whole pipeline but the vertex stage.
  if (!input || input == library.parts[1].get()) return;
  const auto* given = find<Robustness>(input->info_.pNext);
  for (ShaderStage& it : stages) {
    if (!given || it.info.stage != VK_SHADER_STAGE_VERTEX_BIT) continue;
    copier->editOrAdd<Robustness>(it.info.pNext).vertexInputs = given->vertexInputs;
  }
}

void GraphicsState::dropFlagsOfCall() {
  setFlags(flags() & ~kOfTheCall);
  info_.basePipelineHandle = VK_NULL_HANDLE;
  info_.basePipelineIndex = -1;
}

}  // namespace underpass::layer
