#include "layer/pipeline/rewritten.h"

#include <underpass/clip_planes.h>

#include <algorithm>

namespace underpass::layer {
namespace {

// Dynamic control points make it needless, but lavapipe 22.3 crashes without one.
constexpr VkPipelineTessellationStateCreateInfo kAnyPatchSize{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 1};

VkResult refuse(const Device& device, const ir::Error& error) {
  device.log.error("a pipeline cannot be created: " + error.describe());
  return VK_ERROR_UNKNOWN;
}

}  // namespace

TemporaryStages::~TemporaryStages() {
  for (VkShaderModule module : modules_) {
    device_.next.DestroyShaderModule(device_.handle, module, allocator_);
  }
}

VkResult TemporaryStages::replaceCode(VkPipelineShaderStageCreateInfo& stage,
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

VkResult RewrittenGraphics::prepare() {
  ir::Result<PipelineDescription> description = describePipeline(device_, info_);
  if (!description) return refuse(device_, description.error());
  chain_.remove(VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS);
  const VkResult result = description->shaders.empty() ? VK_SUCCESS : lower(*description);
  warnOfLeftOut(chain_, device_.log);
  info_.pNext = chain_.head();
  return result;
}

VkResult RewrittenGraphics::lower(const PipelineDescription& description) {
  ir::Result<passes::LoweredPipeline> lowered =
      passes::lowerPipeline(description.shaders, description.state, device_.target);
  if (!lowered) return refuse(device_, lowered.error());
  for (const passes::Inexact& inexact : lowered->inexact) report(inexact.shader, inexact.reason);
  for (const std::string& note : lowered->notes) device_.log.info(note);
  if (lowered->drawInputs.any()) {
    const VkResult result = addFeed(lowered->drawInputs, description);
    if (result != VK_SUCCESS) return result;
  }
  if (description.state.controlPoints.perDraw && !info_.pTessellationState) {
    info_.pTessellationState = &kAnyPatchSize;
  }
  return replaceStages(lowered->shaders);
}

VkResult RewrittenGraphics::addFeed(const passes::DrawInputs& inputs,
                                    const PipelineDescription& description) {
  if (!device_.capabilities.canFeedDraws()) {
    return refuse(device_, {ir::ErrorKind::Unsupported,
                            "per-draw values do not work on portability drivers"});
  }
  fed_ = std::make_shared<FedPipeline>(FedPipeline{.inputs = inputs,
                                                   .dynamicVertexInput = !description.vertexInput,
                                                   .dynamicStride = description.dynamicStride});
  if (description.state.clipPlanes) fed_->planes = tableOf(*description.state.clipPlanes);
  if (!description.vertexInput) return VK_SUCCESS;

  const uint32_t limit = device_.capabilities.driver().properties.limits.maxVertexInputBindings;
  const FedVertexInput& input = vertexInput_.emplace(*description.vertexInput, inputs, limit);
  if (!input.taken()) {
    return refuse(device_, {ir::ErrorKind::Unsupported,
                            kNoFreeBinding + (", with " + description.shaders[0].name)});
  }
  warnOfLeftOut(input.chain(), device_.log);
  fed_->bindings = *input.taken();
  info_.pVertexInputState = &input.info();
  return VK_SUCCESS;
}

VkResult RewrittenGraphics::replaceStages(const std::vector<passes::LoweredShader>& shaders) {
  stages_.assign(info_.pStages, info_.pStages + info_.stageCount);
  for (const passes::LoweredShader& shader : shaders) {
    const VkShaderStageFlagBits bit = stageBit(shader.stage);
    auto stage = std::ranges::find(stages_, bit, &VkPipelineShaderStageCreateInfo::stage);
    if (stage == stages_.end()) {
      stage = stages_.insert(stage, {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                     .stage = bit,
                                     .pName = "main"});
    }
    const VkResult result = temporaries_.replaceCode(*stage, shader.code);
    if (result != VK_SUCCESS) return result;
    device_.log.info("rewrote " + shader.report);
  }
  if (stages_.size() > info_.stageCount) makeRoomForFeedback();
  info_.stageCount = static_cast<uint32_t>(stages_.size());
  info_.pStages = stages_.data();
  return VK_SUCCESS;
}

void RewrittenGraphics::report(const std::string& shader, const std::string& reason) const {
  const LogLevel level = device_.isFirstWarning(reason) ? LogLevel::Warning : LogLevel::Debug;
  device_.log.write(level, "clipping with " + shader + " is not exact if " + reason);
}

void RewrittenGraphics::makeRoomForFeedback() {
  auto* feedback = chain_.edit<VkPipelineCreationFeedbackCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (!feedback || feedback->pipelineStageCreationFeedbackCount == 0) return;
  applicationFeedback_ = {feedback->pPipelineStageCreationFeedbacks, info_.stageCount};
  feedback_.resize(stages_.size());
  feedback->pipelineStageCreationFeedbackCount = static_cast<uint32_t>(feedback_.size());
  feedback->pPipelineStageCreationFeedbacks = feedback_.data();
}

void RewrittenGraphics::finish(VkPipeline created) const {
  if (fed_ && created != VK_NULL_HANDLE) device_.fedPipelines.add(created, fed_);
  std::copy_n(feedback_.begin(), applicationFeedback_.size(), applicationFeedback_.begin());
}

VkResult RewrittenCompute::prepare() {
  const VkShaderModuleCreateInfo* code = inlineModule(info_.stage);
  if (!code) return VK_SUCCESS;
  ir::Result<InspectedShader> shader = inspectShader(*code, device_.target);
  if (!shader) return refuse(device_, shader.error());
  return shader->standIn.empty() ? VK_SUCCESS
                                 : temporaries_.replaceCode(info_.stage, shader->standIn);
}

}  // namespace underpass::layer
