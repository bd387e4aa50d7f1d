#include "layer/parts/whole_pipeline.h"

#include <algorithm>

#include "layer/parts/dynamic_parts.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

constexpr VkFlags64 kOfLibraries = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
                                   VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT |
                                   VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
// These are about one call, and say nothing of the state.
constexpr VkFlags64 kOfTheCall =
    VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT | VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT |
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;

constexpr auto kRobustness = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
constexpr auto kFlags2 = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR;
constexpr VkStructureType kNotTaken[] = {
    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, kFlags2, kRobustness};

const VkBaseInStructure* find(const void* chain, VkStructureType type) {
  return findInChain<VkBaseInStructure>(chain, type);
}

}  // namespace

WholePipeline::WholePipeline(const Library& library, const VkGraphicsPipelineCreateInfo& link)
    : info_{.sType = link.sType,
            .pDynamicState = &dynamic_,
            .layout = link.layout,
            .basePipelineHandle = link.basePipelineHandle,
            .basePipelineIndex = link.basePipelineIndex} {
  for (size_t i = 0; i < library.parts.size(); ++i) {
    const auto part = static_cast<Library::Part>(i);
    const LibraryState* source = library.parts[part].get();
    if (!source || (part >= Library::kFragmentShader && !rasterizes())) continue;
    takeState(part, *source->info);
    if (part == Library::kPreRasterization) shaders_.planes = source->shaders.planes;
    if (part == Library::kPreRasterization || part == Library::kFragmentShader) {
      takeStages(*source, part == Library::kFragmentShader);
    }
  }
  if (library.own->shaders.planes) shaders_.planes = library.own->shaders.planes;
  // Parts that share a struct agree on it, but only the last has the attachments' formats.
  for (auto part = library.parts.rbegin(); part != library.parts.rend(); ++part) {
    if (!*part) continue;
    takeChain(*(*part)->info);
    if ((*part)->storage.lost()) lost_ = (*part)->storage.lost();
  }
  takeChain(*library.own->info);
  settleSampleCount();
  takeViewMask(library);
  takeVertexRobustness(library);
  takeFlags(library, link);
  takeFeedback(link);
  info_.stageCount = static_cast<uint32_t>(stages_.size());
  info_.pStages = stages_.data();
  dynamic_.dynamicStateCount = static_cast<uint32_t>(dynamicStates_.size());
  dynamic_.pDynamicStates = dynamicStates_.data();
}

bool WholePipeline::rasterizes() const {
  return std::ranges::count(dynamicStates_, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) > 0 ||
         !info_.pRasterizationState || !info_.pRasterizationState->rasterizerDiscardEnable;
}

void WholePipeline::takeState(Library::Part part, const VkGraphicsPipelineCreateInfo& source) {
  if (part == Library::kVertexInput) {
    info_.pVertexInputState = source.pVertexInputState;
    info_.pInputAssemblyState = source.pInputAssemblyState;
  } else if (part == Library::kPreRasterization) {
    info_.pTessellationState = source.pTessellationState;
    info_.pViewportState = source.pViewportState;
    info_.pRasterizationState = source.pRasterizationState;
    info_.renderPass = source.renderPass;
    info_.subpass = source.subpass;
    if (info_.layout == VK_NULL_HANDLE) info_.layout = source.layout;
  } else {
    if (source.pMultisampleState) info_.pMultisampleState = source.pMultisampleState;
    if (part == Library::kFragmentShader) info_.pDepthStencilState = source.pDepthStencilState;
    if (part == Library::kFragmentOutput) info_.pColorBlendState = source.pColorBlendState;
  }
  for (uint32_t i = 0; source.pDynamicState && i < source.pDynamicState->dynamicStateCount; ++i) {
    const VkDynamicState state = source.pDynamicState->pDynamicStates[i];
    if ((partsOf(state) >> part & 1) && std::ranges::count(dynamicStates_, state) == 0) {
      dynamicStates_.push_back(state);
    }
  }
}

void WholePipeline::takeStages(const LibraryState& source, bool fragment) {
  for (uint32_t i = 0; i < source.info->stageCount; ++i) {
    if ((source.info->pStages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT) != fragment) continue;
    VkPipelineShaderStageCreateInfo& stage = stages_.emplace_back(source.info->pStages[i]);
    const ShaderModule& module = shaders_.modules.emplace_back(source.shaders.modules[i]);
    const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = module.code->words.size() * sizeof(uint32_t),
                                        .pCode = module.code->words.data()};
    stage.module = VK_NULL_HANDLE;
    prepend(stage.pNext, &code, sizeof code);
    // A library's robustness is for its own stages alone.
    const VkBaseInStructure* robustness = find(source.info->pNext, kRobustness);
    if (robustness && !find(stage.pNext, kRobustness)) {
      prepend(stage.pNext, robustness, structSize(kRobustness));
    }
  }
}

void WholePipeline::takeChain(const VkGraphicsPipelineCreateInfo& source) {
  for (auto* node = static_cast<const VkBaseInStructure*>(source.pNext); node; node = node->pNext) {
    if (std::ranges::count(kNotTaken, node->sType) > 0 || find(info_.pNext, node->sType)) continue;
    prepend(info_.pNext, node, structSize(node->sType));
  }
}

// DXVK's libraries leave a dynamic count at 0, which a whole pipeline may not.
void WholePipeline::settleSampleCount() {
  if (!info_.pMultisampleState || info_.pMultisampleState->rasterizationSamples != 0) return;
  multisample_ = *info_.pMultisampleState;
  multisample_.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
  multisample_.pSampleMask = nullptr;  // It had no words.
  info_.pMultisampleState = &multisample_;
}

// The output library may leave it at 0.
void WholePipeline::takeViewMask(const Library& library) {
  using Rendering = VkPipelineRenderingCreateInfo;
  constexpr auto kRendering = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO;
  const LibraryState* source = library.parts[Library::kPreRasterization].get();
  const auto* given = source ? findInChain<Rendering>(source->info->pNext, kRendering) : nullptr;
  if (!given) return;
  const_cast<Rendering*>(findInChain<Rendering>(info_.pNext, kRendering))->viewMask =
      given->viewMask;
}

// That of the vertex input library has no place in a whole pipeline but the vertex stage.
void WholePipeline::takeVertexRobustness(const Library& library) {
  using Robustness = VkPipelineRobustnessCreateInfoEXT;
  const LibraryState* source = library.parts[Library::kVertexInput].get();
  const auto* given = source ? findInChain<Robustness>(source->info->pNext, kRobustness) : nullptr;
  const auto vertex = std::ranges::find(stages_, VK_SHADER_STAGE_VERTEX_BIT,
                                        &VkPipelineShaderStageCreateInfo::stage);
  if (!given || vertex == stages_.end() ||
      source == library.parts[Library::kPreRasterization].get()) {
    return;
  }
  const auto* own = findInChain<Robustness>(vertex->pNext, kRobustness);
  Robustness merged = own ? *own : Robustness{kRobustness};
  merged.vertexInputs = given->vertexInputs;
  const void* chain = nullptr;
  for (auto* node = static_cast<const VkBaseInStructure*>(vertex->pNext); node;
       node = node->pNext) {
    if (node->sType != kRobustness) prepend(chain, node, structSize(node->sType));
  }
  prepend(chain, &merged, sizeof merged);
  vertex->pNext = chain;
}

void WholePipeline::takeFlags(const Library& library, const VkGraphicsPipelineCreateInfo& link) {
  VkPipelineCreateFlags2CreateInfoKHR wider{kFlags2, nullptr,
                                            pipelineFlags(link.flags, link.pNext)};
  bool isWide = find(link.pNext, kFlags2) != nullptr;
  for (const auto& part : library.parts) {
    if (!part) continue;
    wider.flags |= pipelineFlags(part->info->flags, part->info->pNext) & ~kOfTheCall;
    isWide |= find(part->info->pNext, kFlags2) != nullptr;
  }
  wider.flags &= ~kOfLibraries;
  if (isWide) {
    prepend(info_.pNext, &wider, sizeof wider);
  } else {
    info_.flags = static_cast<VkPipelineCreateFlags>(wider.flags);
  }
}

// The application has room only for the link's own stages, and is told that nothing is known of
// them.
void WholePipeline::takeFeedback(const VkGraphicsPipelineCreateInfo& link) {
  const auto* given = findInChain<VkPipelineCreationFeedbackCreateInfo>(
      link.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (!given) return;
  std::fill_n(given->pPipelineStageCreationFeedbacks, given->pipelineStageCreationFeedbackCount,
              VkPipelineCreationFeedback{});
  const VkPipelineCreationFeedbackCreateInfo whole{given->sType, nullptr,
                                                   given->pPipelineCreationFeedback};
  prepend(info_.pNext, &whole, sizeof whole);
}

void WholePipeline::prepend(const void*& chain, const void* node, size_t size) {
  const auto* bytes = static_cast<const std::byte*>(node);
  auto* copy =
      reinterpret_cast<VkBaseInStructure*>(nodes_.emplace_back(bytes, bytes + size).data());
  copy->pNext = static_cast<const VkBaseInStructure*>(chain);
  chain = copy;
}

}  // namespace underpass::layer
