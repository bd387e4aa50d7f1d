#include "layer/pipeline/rewritten.h"

#include <underpass/clip_planes.h>

#include <algorithm>

namespace underpass::layer {
namespace {

// Dynamic control points make it needless, but lavapipe 22.3 crashes without one.
constexpr VkPipelineTessellationStateCreateInfo kAnyPatchSize{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 1};

}  // namespace

RewrittenPipeline::~RewrittenPipeline() {
  for (VkShaderModule module : modules_) {
    device_.next.DestroyShaderModule(device_.handle, module, allocator_);
  }
}

template <class Info>
VkResult RewrittenPipeline::carryOut(const PipelinePlan& plan, const Info& info,
                                     std::span<VkPipelineShaderStageCreateInfo> stages) {
  if (device_.dumps()) record_ = std::make_shared<PipelineRecord>(device_, plan, info);
  if (const VkResult refusal = plan.report(device_); refusal != VK_SUCCESS) return refusal;
  for (const passes::LoweredShader& shader : plan.lowered.shaders) {
    const auto stage =
        std::ranges::find(stages, stageBit(shader.stage), &VkPipelineShaderStageCreateInfo::stage);
    if (const VkResult result = replaceCode(*stage, shader.code); result != VK_SUCCESS) {
      recordResult(VK_NULL_HANDLE, result);
      return result;
    }
  }
  return VK_SUCCESS;
}

VkResult RewrittenPipeline::replaceCode(VkPipelineShaderStageCreateInfo& stage,
                                        std::span<const uint32_t> code) {
  ChainCopy& chain = chains_.emplace_back(stage.pNext);
  chain.remove(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  warnOfLeftOut(chain, device_.log);
  stage.pNext = chain.head();

  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size_bytes(),
                                      .pCode = code.data()};
  modules_.reserve(modules_.size() + 1);
  const VkResult result =
      device_.next.CreateShaderModule(device_.handle, &info, allocator_, &stage.module);
  if (result == VK_SUCCESS) modules_.push_back(stage.module);
  return result;
}

void RewrittenPipeline::recordResult(VkPipeline created, VkResult result) const {
  if (!record_) return;
  record_->setResult(result);
  if (created != VK_NULL_HANDLE) device_.records.add(created, record_);
}

VkResult RewrittenGraphics::prepare() {
  // The driver's cache may hold it without our rewrites. Applications then come back with the code.
  if (std::ranges::any_of(stagesOf(info_), lacksCode)) return VK_PIPELINE_COMPILE_REQUIRED;
  if (!involvesLibraries(info_))
    return complete(planPipeline(device_, describePipeline(device_, info_)));
  ir::Result<Library> library = gatherLibrary(device_, info_);
  if (!library) return complete({.refusal = library.error()});
  isLibrary_ = pipelineFlags(info_.flags, info_.pNext) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  return isLibrary_ ? prepareLibrary(std::move(*library)) : prepareLink(std::move(*library));
}

VkResult RewrittenGraphics::prepareLibrary(Library library) {
  PipelinePlan plan;
  if (!stagesOf(info_).empty())
    plan = planPipeline(device_, describePart(device_, stagesOf(info_), library.own->shaders));
  library.hasPlaceholders |= !plan.lowered.shaders.empty();
  // Beside a mesh shader it is ignored, and so may be garbage.
  if (std::ranges::count(stagesOf(info_), VK_SHADER_STAGE_MESH_BIT_EXT,
                         &VkPipelineShaderStageCreateInfo::stage))
    info_.pInputAssemblyState = nullptr;
  if (describedParts(info_) & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) {
    useNativeTopology();
    library.hasPlaceholders |= info_.pInputAssemblyState == &assembly_;
  }
  library_ = std::make_shared<Library>(std::move(library));
  if (stagesOf(info_).empty()) {
    seal();
    return VK_SUCCESS;
  }
  stages_.assign(info_.pStages, info_.pStages + info_.stageCount);
  if (plan.dropsStages()) {
    dropStagesBeforeRaster();
    info_.pTessellationState = nullptr;
    if (describedParts(info_) & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) {
      assembly_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                   .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
      info_.pInputAssemblyState = &assembly_;
    }
  }
  settleStages();
  seal();
  return carryOut(plan, info_, stages_);
}

VkResult RewrittenGraphics::prepareLink(Library library) {
  library_ = std::make_shared<Library>(std::move(library));
  const WholePipeline& whole = whole_.emplace(*library_, info_);
  PipelinePlan plan =
      planPipeline(device_, describePipeline(device_, whole.info(), whole.shaders()));
  if (!library_->hasPlaceholders && plan.lowered.shaders.empty()) {
    // The driver links it, as fast as it can. The dump shows it whole.
    if (device_.stages && !plan.refusal) notePossibleNeeds(whole.info(), plan);
    seal();
    return carryOut(plan, whole.info(), {});
  }
  plan.refuseIfLost(whole.lost());
  info_ = whole.info();
  chain_ = ChainCopy(info_.pNext);
  return complete(std::move(plan));
}

VkResult RewrittenGraphics::complete(PipelinePlan plan) {
  if (!plan.refusal && plan.description.needsLowering) adaptState(plan);
  if (!plan.refusal && device_.stages) {
    if (const VkResult result = prepareStreams(plan); result != VK_SUCCESS) return result;
  }
  if (!stages_.empty()) settleStages();
  seal();
  return carryOut(plan, info_, stages_);
}

void RewrittenGraphics::seal() {
  chain_.remove(VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS);
  warnOfLeftOut(chain_, device_.log);
  info_.pNext = chain_.head();
  if (device_.target.emulates(passes::kTessellationShaderFeature) && info_.pDynamicState)
    dropPatchStates();
}

// Any pipeline may list them, and the driver is never told their values.
void RewrittenGraphics::dropPatchStates() {
  dynamic_ = *info_.pDynamicState;
  for (const VkDynamicState state :
       std::span(dynamic_.pDynamicStates, dynamic_.dynamicStateCount)) {
    if (state != VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT &&
        state != VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT) {
      dynamicStates_.push_back(state);
    }
  }
  dynamic_.dynamicStateCount = static_cast<uint32_t>(dynamicStates_.size());
  dynamic_.pDynamicStates = dynamicStates_.data();
  info_.pDynamicState = &dynamic_;
}

void RewrittenGraphics::adaptState(PipelinePlan& plan) {
  fed_ = plan.feed();
  if (plan.lowered.drawInputs.any() && plan.description.vertexInput) addAttributes(plan);
  if (plan.description.state.controlPoints.perDraw && !info_.pTessellationState) {
    info_.pTessellationState = &kAnyPatchSize;
  }
  stages_.assign(info_.pStages, info_.pStages + info_.stageCount);
  if (plan.addedStage()) addFragmentStage();
}

void RewrittenGraphics::addAttributes(PipelinePlan& plan) {
  const PipelineDescription& description = plan.description;
  const passes::DrawInputs& inputs = plan.lowered.drawInputs;
  const uint32_t limit = device_.capabilities.driver().properties.limits.maxVertexInputBindings;
  const FedVertexInput& input = vertexInput_.emplace(*description.vertexInput, inputs, limit);
  if (!input.taken()) {
    plan.refusal = {ir::ErrorKind::Unsupported,
                    kNoFreeBinding + (", with " + description.shaders[0].name)};
    return;
  }
  warnOfLeftOut(input.chain(), device_.log);
  fed_->bindings = *input.taken();
  info_.pVertexInputState = &input.info();
}

void RewrittenGraphics::addFragmentStage() {
  stages_.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                     .stage = VK_SHADER_STAGE_FRAGMENT_BIT,
                     .pName = "main"});
}

void RewrittenGraphics::dropStagesBeforeRaster() {
  std::erase_if(stages_, [](const VkPipelineShaderStageCreateInfo& stage) {
    return stage.stage != VK_SHADER_STAGE_VERTEX_BIT && stage.stage != VK_SHADER_STAGE_FRAGMENT_BIT;
  });
}

// The driver writes feedback for each stage that it gets.
void RewrittenGraphics::settleStages() {
  const uint32_t given = std::exchange(info_.stageCount, static_cast<uint32_t>(stages_.size()));
  info_.pStages = stages_.data();
  auto* feedback = chain_.edit<VkPipelineCreationFeedbackCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (!feedback || feedback->pipelineStageCreationFeedbackCount == 0) return;
  applicationFeedback_ = {feedback->pPipelineStageCreationFeedbacks, given};
  feedback_.resize(stages_.size());
  feedback->pipelineStageCreationFeedbackCount = info_.stageCount;
  feedback->pPipelineStageCreationFeedbacks = feedback_.data();
}

void RewrittenGraphics::finish(VkPipeline created, VkResult result) const {
  recordResult(created, result);
  if (fed_ && created != VK_NULL_HANDLE) device_.fedPipelines.add(created, fed_);
  if (isLibrary_ && created != VK_NULL_HANDLE) device_.libraries.add(created, library_);
  if (device_.stages && created != VK_NULL_HANDLE) hold(created);
  for (size_t i = 0; i < applicationFeedback_.size(); ++i) {
    const auto stage = std::ranges::find(stages_, original_.pStages[i].stage,
                                         &VkPipelineShaderStageCreateInfo::stage);
    applicationFeedback_[i] = stage == stages_.end()
                                  ? VkPipelineCreationFeedback{}
                                  : feedback_[static_cast<size_t>(stage - stages_.begin())];
  }
}

VkResult RewrittenCompute::prepare() {
  if (lacksCode(info_.stage)) return VK_PIPELINE_COMPILE_REQUIRED;
  return carryOut(planPipeline(device_, describePipeline(device_, info_)), info_,
                  {&info_.stage, 1});
}

}  // namespace underpass::layer
