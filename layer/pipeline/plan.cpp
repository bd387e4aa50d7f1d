#include "layer/pipeline/plan.h"

#include <algorithm>

#include "passes/prepass/capabilities.h"

namespace underpass::layer {
namespace {

// A warning comes once for each topic.
void warn(Device& device, PipelinePlan& plan, const std::string& topic, const std::string& text) {
  device.log.write(device.isFirstWarning(topic) ? LogLevel::Warning : LogLevel::Debug, text);
  plan.notes.push_back(text);
}

ir::Word newestSpirvVersion(const Device& device) {
  if (device.hasVersion(VK_API_VERSION_1_3)) return ir::spirvVersion(1, 6);
  if (device.hasVersion(VK_API_VERSION_1_2)) return ir::spirvVersion(1, 5);
  return ir::spirvVersion(1, device.hasVersion(VK_API_VERSION_1_1) ? 3 : 0);
}

void replaceShaders(Device& device, PipelinePlan& plan) {
  PipelineDescription& description = plan.description;
  if (std::ranges::none_of(description.sources, [&](const ShaderSource& source) {
        return device.replacements.hasAnyFor(source.module.code->hash);
      })) {
    return;
  }
  std::vector<passes::Replacement> found;
  for (size_t i = 0; i < description.shaders.size(); ++i) {
    const ShaderCode& code = *description.sources[i].module.code;
    found.push_back(device.replacements.read(code.hash, description.shaders[i].stage, code.stages));
  }
  passes::checkReplacements(description.shaders, found, newestSpirvVersion(device));

  for (size_t i = 0; i < found.size(); ++i) {
    passes::Shader& shader = description.shaders[i];
    auto say = [&](const std::string& words) {
      const std::string text = "the replacement for " + shader.name + words;
      warn(device, plan, text, text);
    };
    if (!found[i].refusal.empty())
      say(" is refused, and the original is used: " + found[i].refusal);
    if (!found[i].refusal.empty() || found[i].code.empty()) continue;
    for (const std::string& warning : found[i].warnings) say(" may not work: " + warning);
    shader.code = description.sources[i].replacement = std::move(found[i].code);
    shader.hash.clear();  // Its file may change at any time.
    shader.isReplacement = description.needsLowering = true;
  }
}

void lower(Device& device, PipelinePlan& plan) {
  const PipelineDescription& description = plan.description;
  ir::Result<passes::LoweredPipeline> lowered = passes::lowerPipeline(
      description.shaders, description.state, description.target, &device.loweringCache);
  if (!lowered) {
    plan.refusal = lowered.error();
    return;
  }
  plan.lowered = std::move(*lowered);
  if (plan.lowered.drawInputs.any() && !device.capabilities.canFeedDraws()) {
    plan.refusal = {ir::ErrorKind::Unsupported,
                    "per-draw values do not work on portability drivers"};
  }
  for (const auto& [shader, reason] : plan.lowered.inexact) {
    warn(device, plan, reason,
         std::string("clipping with ").append(shader).append(" is not exact if ").append(reason));
  }
  for (const std::string& note : plan.lowered.notes) {
    device.log.info(note);
    plan.notes.push_back(note);
  }
}

}  // namespace

const passes::LoweredShader* PipelinePlan::addedStage() const {
  if (lowered.shaders.empty()) return nullptr;
  const passes::LoweredShader& last = lowered.shaders.back();
  return std::ranges::count(description.shaders, last.stage, &passes::Shader::stage) > 0 ? nullptr
                                                                                         : &last;
}

bool PipelinePlan::dropsStages() const {
  return lowered.prepass ||
         std::ranges::any_of(description.shaders, [&](const passes::Shader& shader) {
           return passes::prepass::isEmulated(shader.stage, description.target);
         });
}

std::shared_ptr<FedPipeline> PipelinePlan::feed() const {
  if (description.isSkipped()) return std::make_shared<FedPipeline>(FedPipeline{.isSkipped = true});
  if (!lowered.drawInputs.any()) return nullptr;
  const auto& planes = description.state.clipPlanes;
  return std::make_shared<FedPipeline>(
      FedPipeline{.inputs = lowered.drawInputs,
                  .dynamicVertexInput = !description.vertexInput,
                  .dynamicStride = description.dynamicStride,
                  .planes = planes ? tableOf(*planes) : passes::PlaneTable{}});
}

void PipelinePlan::refuseIfLost(std::optional<VkStructureType> lost) {
  if (!lost || refusal) return;
  refusal = {
      ir::ErrorKind::Unsupported,
      "its parts hold a struct of type " + std::to_string(*lost) + ", which the layer cannot copy"};
}

VkResult PipelinePlan::report(const Device& device) const {
  if (refusal) {
    device.log.error("a pipeline cannot be created: " + refusal->describe());
    return VK_ERROR_UNKNOWN;
  }
  if (lowered.prepass) {
    for (const auto& kernel : lowered.prepass->kernels)
      device.log.info("rewrote " + kernel.shader.report());
  }
  for (const passes::LoweredShader& shader : lowered.shaders) {
    if (!description.isPart) device.log.info("rewrote " + shader.report());
  }
  return VK_SUCCESS;
}

PipelinePlan planPipeline(Device& device, ir::Result<PipelineDescription> description) {
  if (!description) return {.refusal = description.error()};
  const auto start = std::chrono::steady_clock::now();
  PipelinePlan plan{std::move(*description)};
  if (!plan.description.isPart) replaceShaders(device, plan);
  if (plan.description.needsLowering) lower(device, plan);
  plan.duration = std::chrono::steady_clock::now() - start;
  return plan;
}

}  // namespace underpass::layer
