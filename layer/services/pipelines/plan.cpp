#include "layer/services/pipelines/plan.h"

#include "layer/services/pipelines/pipelines.h"
#include "passes/prepass/capabilities.h"

namespace underpass::layer {
namespace {

// A warning comes once for each topic.
void warn(const Device& device, PipelinePlan& plan, const std::string& topic,
          const std::string& text) {
  device.log.write(device.isFirstWarning(topic) ? LogLevel::Warning : LogLevel::Debug, text);
  plan.notes.push_back(text);
}

ir::Word newestSpirvVersion(uint32_t vulkan) {
  if (vulkan >= VK_API_VERSION_1_3) return ir::spirvVersion(1, 6);
  if (vulkan >= VK_API_VERSION_1_2) return ir::spirvVersion(1, 5);
  return ir::spirvVersion(1, vulkan >= VK_API_VERSION_1_1 ? 3 : 0);
}

void replaceShaders(const Device& device, PipelinePlan& plan) {
  const ReplaceFolder& folder = device.service<Pipelines>().replacements;
  LoweringRequest& request = plan.request;
  if (std::ranges::none_of(request.sources, [&](const ShaderSource& source) {
        return folder.hasAnyFor(source.module.code->hash);
      })) {
    return;
  }
  request.needsLowering |= request.isPart;
  if (request.isPart) return;
  std::vector<passes::Replacement> found;
  for (size_t i = 0; i < request.shaders.size(); ++i) {
    const ShaderCode& code = *request.sources[i].module.code;
    found.push_back(folder.read(code.hash, request.shaders[i].stage, code.stages));
  }
  passes::checkReplacements(request.shaders, found,
                            newestSpirvVersion(device.offer.driver().usableVersion));
  for (size_t i = 0; i < found.size(); ++i) {
    passes::Shader& shader = request.shaders[i];
    auto say = [&](const std::string& words) {
      const std::string text = "the replacement for " + shader.name + words;
      warn(device, plan, text, text);
    };
    if (!found[i].refusal.empty())
      say(" is refused, and the original is used: " + found[i].refusal);
    if (!found[i].refusal.empty() || found[i].code.empty()) continue;
    for (const std::string& warning : found[i].warnings) say(" may not work: " + warning);
    shader.code = request.sources[i].replacement = std::move(found[i].code);
    shader.hash.clear();  // Its file may change at any time.
    shader.isReplacement = request.needsLowering = true;
  }
}

void lower(const Device& device, PipelinePlan& plan) {
  const LoweringRequest& request = plan.request;
  ir::Result<passes::LoweredPipeline> lowered = passes::lowerPipeline(
      request.shaders, request.state, request.target, &device.service<Pipelines>().cache);
  if (!lowered) {
    plan.refusal = lowered.error();
    return;
  }
  plan.lowered = std::move(*lowered);
  for (const auto& [shader, reason] : plan.lowered.inexact) {
    warn(device, plan, reason,
         std::string("clipping with ").append(shader).append(" is not exact if ").append(reason));
  }
  for (const std::string& note : plan.lowered.notes) {
    device.log.info(note);
    plan.notes.push_back(note);
  }
}

template <class Describe>
PipelinePlan planWith(const Device& device, Describe describe) {
  ir::Result<LoweringRequest> request = ir::attempt(describe);
  if (!request) return {.refusal = request.error()};
  const auto start = std::chrono::steady_clock::now();
  PipelinePlan plan{std::move(*request)};
  replaceShaders(device, plan);
  if (plan.request.needsLowering) lower(device, plan);
  plan.duration = std::chrono::steady_clock::now() - start;
  return plan;
}

void runSteps(const Device& device, const GraphicsState& state, LoweringRequest& request) {
  if (find<VkPipelineClipPlanesCreateInfoUNDERPASS>(state.info().pNext) &&
      !device.offer.uses("clip_planes_extension")) {
    ir::unsupported(
        "VkPipelineClipPlanesCreateInfoUNDERPASS: " VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME
        " is not enabled");
  }
  for (const PipelineStep& step : device.service<Pipelines>().steps) {
    if (step.describe) step.describe(device, state, request);
  }
}

}  // namespace

bool LoweringRequest::has(spv::ExecutionModel stage) const {
  return std::ranges::count(shaders, stage, &passes::Shader::stage) > 0;
}

const passes::LoweredShader* PipelinePlan::addedStage() const {
  if (lowered.shaders.empty() || request.has(lowered.shaders.back().stage)) return nullptr;
  return &lowered.shaders.back();
}

bool PipelinePlan::dropsStages() const {
  return lowered.prepass || std::ranges::any_of(request.shaders, [&](const passes::Shader& shader) {
           return passes::prepass::isEmulated(shader.stage, request.target);
         });
}

// DXVK leaves a fragment shader in pipelines that rasterize nothing, with inputs that no stage
// writes. It never runs, and need not match what is rewritten.
bool PipelinePlan::dropsFragmentShader() const {
  return !lowered.shaders.empty() && !request.state.raster.mayRasterize;
}

void PipelinePlan::refuseIfLost(std::optional<VkStructureType> lost) {
  if (!lost || refusal) return;
  refusal = {
      ir::ErrorKind::Unsupported,
      "its parts hold a struct of type " + std::to_string(*lost) + ", which the layer cannot copy"};
}

VkResult PipelinePlan::report(const Log& log) const {
  if (refusal) {
    log.error("a pipeline cannot be created: " + refusal->describe());
    return VK_ERROR_UNKNOWN;
  }
  if (request.isPart || !log.wants(LogLevel::Info)) return VK_SUCCESS;
  if (lowered.prepass) {
    for (const auto& it : lowered.prepass->kernels) log.info("rewrote " + it.shader.report());
  }
  for (const passes::LoweredShader& it : lowered.shaders) log.info("rewrote " + it.report());
  return VK_SUCCESS;
}

PipelinePlan planCompute(const Device& device, const ShaderStage& stage, Copier* copier,
                         VkComputePipelineCreateInfo* info) {
  return planWith(device, [&] {
    LoweringRequest request = describeShaders(device, {&stage, 1});
    for (const PipelineStep& step : device.service<Pipelines>().steps) {
      if (step.prepareCompute && info) step.prepareCompute(device, *copier, *info, request);
    }
    return request;
  });
}

PipelinePlan planGraphics(const Device& device, const GraphicsState& state,
                          const VariantRequest* variant) {
  return planWith(device, [&] {
    LoweringRequest request = describeShaders(device, state.stages);
    describeState(device, state, request);
    runSteps(device, state, request);
    if (variant) {
      for (const Adjustment adjust : variant->adjustments) adjust(request.state);
      request.state.fetch = variant->fetch;
    }
    request.needsLowering |=
        request.state.fetchesVertices || request.state.outline != passes::Outline::None;
    return request;
  });
}

PipelinePlan planPart(const Device& device, const GraphicsState& state) {
  if (state.stages.empty()) return {.request = {.isPart = true}};
  return planWith(device, [&] {
    LoweringRequest request = describeShaders(device, state.stages);
    request.isPart = true;
    runSteps(device, state, request);
    request.state = {};
    for (passes::Shader& shader : request.shaders) shader.isPlaceholder = true;
    return request;
  });
}

}  // namespace underpass::layer
