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
  if (plan.refusal) {
    device_.log.error("a pipeline cannot be created: " + plan.refusal->describe());
    return VK_ERROR_UNKNOWN;
  }
  for (const passes::LoweredShader& shader : plan.lowered.shaders) {
    const auto stage =
        std::ranges::find(stages, stageBit(shader.stage), &VkPipelineShaderStageCreateInfo::stage);
    if (const VkResult result = replaceCode(*stage, shader.code); result != VK_SUCCESS) {
      finish(VK_NULL_HANDLE, result);
      return result;
    }
    device_.log.info("rewrote " + shader.report());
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

void RewrittenPipeline::finish(VkPipeline created, VkResult result) const {
  if (!record_) return;
  record_->setResult(result);
  if (created != VK_NULL_HANDLE) device_.records.add(created, record_);
}

VkResult RewrittenGraphics::prepare() {
  PipelinePlan plan = planPipeline(device_, describePipeline(device_, info_));
  if (!plan.refusal && plan.description.needsLowering) adaptState(plan);
  chain_.remove(VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS);
  warnOfLeftOut(chain_, device_.log);
  info_.pNext = chain_.head();
  return carryOut(plan, info_, stages_);
}

void RewrittenGraphics::adaptState(PipelinePlan& plan) {
  if (plan.description.isSkipped()) {
    fed_ = std::make_shared<FedPipeline>(FedPipeline{.isSkipped = true});
  } else if (plan.lowered.drawInputs.any()) {
    addFeed(plan);
  }
  if (plan.description.state.controlPoints.perDraw && !info_.pTessellationState) {
    info_.pTessellationState = &kAnyPatchSize;
  }
  stages_.assign(info_.pStages, info_.pStages + info_.stageCount);
  if (plan.addedStage()) addFragmentStage();
  info_.stageCount = static_cast<uint32_t>(stages_.size());
  info_.pStages = stages_.data();
}

void RewrittenGraphics::addFeed(PipelinePlan& plan) {
  const PipelineDescription& description = plan.description;
  const passes::DrawInputs& inputs = plan.lowered.drawInputs;
  if (!device_.capabilities.canFeedDraws()) {
    plan.refusal = {ir::ErrorKind::Unsupported,
                    "per-draw values do not work on portability drivers"};
    return;
  }
  fed_ = std::make_shared<FedPipeline>(FedPipeline{.inputs = inputs,
                                                   .dynamicVertexInput = !description.vertexInput,
                                                   .dynamicStride = description.dynamicStride});
  if (description.state.clipPlanes) fed_->planes = tableOf(*description.state.clipPlanes);
  if (!description.vertexInput) return;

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
  // The driver writes feedback for every stage.
  auto* feedback = chain_.edit<VkPipelineCreationFeedbackCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (!feedback || feedback->pipelineStageCreationFeedbackCount == 0) return;
  applicationFeedback_ = {feedback->pPipelineStageCreationFeedbacks, info_.stageCount};
  feedback_.resize(stages_.size());
  feedback->pipelineStageCreationFeedbackCount = static_cast<uint32_t>(feedback_.size());
  feedback->pPipelineStageCreationFeedbacks = feedback_.data();
}

void RewrittenGraphics::finish(VkPipeline created, VkResult result) const {
  RewrittenPipeline::finish(created, result);
  if (fed_ && created != VK_NULL_HANDLE) device_.fedPipelines.add(created, fed_);
  std::copy_n(feedback_.begin(), applicationFeedback_.size(), applicationFeedback_.begin());
}

VkResult RewrittenCompute::prepare() {
  return carryOut(planPipeline(device_, describePipeline(device_, info_)), info_,
                  {&info_.stage, 1});
}

}  // namespace underpass::layer
