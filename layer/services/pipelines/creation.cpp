#include "layer/services/pipelines/creation.h"

#include "layer/services/pipelines/pipeline_cache.h"

namespace underpass::layer {
namespace {

std::span<const VkPipeline> linkedBy(const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = find<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  return linked ? std::span(linked->pLibraries, linked->libraryCount)
                : std::span<const VkPipeline>();
}

bool isLibrary(const VkGraphicsPipelineCreateInfo& info) {
  return pipelineFlags(info.flags, info.pNext) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

}  // namespace

Creation::Creation(Device& device)
    : device_(device), observation_(device.service<Pipelines>().unobserved) {}

PipelineRecord* Creation::record() {
  if (!record_) record_ = std::make_shared<PipelineRecord>();
  return record_.get();
}

template <class Info>
VkResult Creation::handDown(const PipelinePlan& plan, const Info& shown,
                            std::span<ShaderStage> stages) {
  // A library without shaders is of no interest until it is linked.
  if (plan.refusal || !plan.request.shaders.empty()) {
    observation_ = device_.service<Pipelines>().observe(plan, shown);
  }
  if (const VkResult refusal = plan.report(device_.log); refusal != VK_SUCCESS) return refusal;
  for (auto& [stage, module] : stages) {
    const auto& shaders = plan.lowered.shaders;
    const auto lowered =
        std::ranges::find(shaders, stage.stage, [](auto& it) { return stageBit(it.stage); });
    if (lowered == shaders.end() && stage.module != VK_NULL_HANDLE) continue;
    const std::span code = lowered != shaders.end() ? lowered->code : module->code->words;
    const VkShaderModuleCreateInfo info{.sType = kStructureType<VkShaderModuleCreateInfo>,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
    const VkResult result =
        device_.driver.CreateShaderModule(device_.handle, &info, nullptr, &stage.module);
    if (result != VK_SUCCESS) {
      observation_->setResult(result);
      return result;
    }
    modules_.push_back(device_.destroyer(device_.driver.DestroyShaderModule, stage.module));
  }
  return VK_SUCCESS;
}

void Creation::addRecord(VkPipeline created, VkResult result) {
  observation_->setResult(result);
  if (created == VK_NULL_HANDLE || (!record_ && !device_.service<Pipelines>().observer)) return;
  record()->observation = observation_;
  device_.objects.add(created, record_);
}

VkResult ComputeCreation::prepare() {
  if (lacksCode(info_.stage)) return VK_PIPELINE_COMPILE_REQUIRED;
  auto module = ir::attempt([&] { return moduleOf(device_, info_.stage); });
  if (!module) return handDown({.refusal = module.error()}, info_, {});
  ShaderStage stage{info_.stage, *module};
  const PipelinePlan plan = planCompute(device_, stage, &copier_, &info_);
  stage.info = info_.stage;
  if (plan.lowered.shaders.empty()) return handDown(plan, info_, {});
  copier_.remove<VkShaderModuleCreateInfo>(stage.info.pNext);
  const VkResult result = handDown(plan, info_, {&stage, 1});
  info_.stage = stage.info;
  return result;
}

VkResult GraphicsCreation::prepare() {
  GraphicsState own = GraphicsState::fill(device_, original_);
  // The driver's cache may hold it without the rewrites. Applications then come back with the code.
  if (std::ranges::any_of(std::span(original_.pStages, own.stages.size()), lacksCode)) {
    return VK_PIPELINE_COMPILE_REQUIRED;
  }
  auto library = ir::attempt([&] { return gather(std::move(own)); });
  if (!library) return handDown({.refusal = library.error()}, original_, {});
  if (isLibrary(original_)) return prepareLibrary(std::move(*library));
  return prepareWhole(std::move(*library), !linkedBy(original_).empty());
}

GraphicsLibrary GraphicsCreation::gather(GraphicsState own) {
  if ((isLibrary(original_) || !linkedBy(original_).empty()) &&
      !device_.service<Pipelines>().hasLibraries) {
    ir::unsupported("VK_EXT_graphics_pipeline_library is not enabled");
  }
  for (size_t i = 0; i < own.stages.size(); ++i) {
    own.stages[i].module = moduleOf(device_, original_.pStages[i]);
  }
  GraphicsLibrary library{.own = std::make_shared<GraphicsState>(std::move(own))};
  for (size_t part = 0; part < library.parts.size(); ++part) {
    if (library.own->parts >> part & 1) library.parts[part] = library.own;
  }
  for (VkPipeline handle : linkedBy(original_)) {
    const auto linked = device_.objects.find<PipelineRecord>(handle);
    if (!linked || !linked->library)
      ir::unsupported("it links something that is not a live library");
    hasPlaceholders_ |= linked->hasPlaceholders;
    for (size_t part = 0; part < library.parts.size(); ++part) {
      if (linked->library->parts[part]) library.parts[part] = linked->library->parts[part];
    }
  }
  return library;
}

VkResult GraphicsCreation::prepareLibrary(GraphicsLibrary library) {
  const GraphicsState& own = *library.own;
  PipelineBuild& part = build_.emplace(PipelineBuild{device_, own, planPart(device_, own), cache_});
  const VkResult result = build(part);
  record()->hasPlaceholders =
      hasPlaceholders_ || !part.plan.lowered.shaders.empty() ||
      part.state.info().pInputAssemblyState != own.info().pInputAssemblyState;
  record()->library = std::move(library);
  return result;
}

VkResult GraphicsCreation::prepareWhole(GraphicsLibrary library, bool links) {
  GraphicsState whole = links ? GraphicsState::merge(device_, library) : *library.own;
  PipelinePlan plan = planGraphics(device_, whole);
  // If nothing changes, the driver links the libraries, as fast as it can.
  const bool driverLinks = links && !hasPlaceholders_ && plan.lowered.shaders.empty();
  if (links && !driverLinks) plan.refuseIfLost(whole.lost);
  PipelineBuild& made = build_.emplace(
      PipelineBuild{device_, driverLinks ? *library.own : whole, std::move(plan), cache_});
  if (const VkResult result = build(made, driverLinks ? &whole : nullptr)) return result;

  program_ = makeProgram(device_, whole, made.plan, std::move(made.variant), *observation_);
  if (program_) record()->program = program_;
  if (!program_ || !program_->mayFetchVertices()) return VK_SUCCESS;
  program_->compile =
      [&device = device_, source = std::move(library), origin = observation_,
       cache = device_.objects.find<PipelineCache>(cache_)](const VariantRequest& request) {
        return compileVariant(device, source, CacheUse(cache.get()).handle(), request, *origin);
      };
  return VK_SUCCESS;
}

VkResult GraphicsCreation::build(PipelineBuild& build, GraphicsState* whole) {
  GraphicsState& state = build.state;
  const PipelinePlan& plan = build.plan;
  // Dynamic control points make it needless, but lavapipe 22.3 crashes without one.
  if (plan.request.needsLowering && plan.request.state.controlPoints.perDraw && !whole &&
      !state.info().pTessellationState) {
    state.edit(&Info::pTessellationState).patchControlPoints = 1;
  }
  if (plan.addedStage()) {
    state.stages.push_back({{.sType = kStructureType<VkPipelineShaderStageCreateInfo>,
                             .stage = VK_SHADER_STAGE_FRAGMENT_BIT,
                             .pName = "main"}});
  }
  build.edit();
  if (plan.dropsFragmentShader()) {
    std::erase_if(state.stages, [](const ShaderStage& it) {
      return it.info.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    });
  }
  if (!state.isEdited && plan.lowered.shaders.empty()) {
    return handDown(plan, whole ? whole->emit() : original_, {});
  }
  if (const VkResult result = handDown(plan, (whole ? *whole : state).emit(), state.stages)) {
    return result;
  }
  if (state.copier->unknown) state.copier->warnOfLeftOut(*state.copier->unknown);
  askForFeedback(state);
  info_ = state.emit();
  // Some validation layers miss it even where Vulkan ignores it.
  if (!info_.pMultisampleState && linkedBy(original_).empty()) {
    info_.pMultisampleState = original_.pMultisampleState;
  }
  return VK_SUCCESS;
}

// The driver writes feedback for each stage that it gets, and those may not be the application's.
void GraphicsCreation::askForFeedback(GraphicsState& state) {
  applicationFeedback_ = find<VkPipelineCreationFeedbackCreateInfo>(original_.pNext);
  if (!applicationFeedback_) return;
  auto& own = state.copier->add(state.edit().pNext, *applicationFeedback_);
  if (own.pipelineStageCreationFeedbackCount > 0) feedback_.resize(state.stages.size());
  own.pipelineStageCreationFeedbackCount = static_cast<uint32_t>(feedback_.size());
  own.pPipelineStageCreationFeedbacks = feedback_.data();
}

void GraphicsCreation::finish(VkPipeline created, VkResult result) {
  if (program_) program_->own.pipeline = created;
  addRecord(created, result);
  if (!applicationFeedback_) return;
  const GraphicsState& state = build_->state;
  const bool hasStages = describedParts(original_) & (kPreRasterizationPart | kFragmentShaderPart);
  for (uint32_t i = 0; i < applicationFeedback_->pipelineStageCreationFeedbackCount; ++i) {
    const ShaderStage* stage =
        hasStages && i < original_.stageCount ? state.stage(original_.pStages[i].stage) : nullptr;
    applicationFeedback_->pPipelineStageCreationFeedbacks[i] =
        stage ? feedback_[stage - state.stages.data()] : VkPipelineCreationFeedback{};
  }
}

Variant GraphicsCreation::compileVariant(Device& device, const GraphicsLibrary& source,
                                         VkPipelineCache cache, const VariantRequest& request,
                                         const Observation& origin) {
  PipelineBuild made{device, GraphicsState::merge(device, source), {}, cache};
  made.state.dropFlagsOfCall();
  made.plan = planGraphics(device, made.state, &request);
  made.plan.refuseIfLost(made.state.lost);
  static constexpr VkPipelineMultisampleStateCreateInfo kOneSample{
      .sType = kStructureType<VkPipelineMultisampleStateCreateInfo>,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const Info none{.pMultisampleState = &kOneSample};
  GraphicsCreation creation(device, cache, none);
  const VkResult prepared = creation.build(made);
  creation.observation_->setOrigin(origin);
  require(prepared);
  VkPipeline& handle = made.variant.pipeline;
  const VkResult result = device.driver.CreateGraphicsPipelines(device.handle, cache, 1,
                                                                &creation.info_, nullptr, &handle);
  creation.observation_->setResult(result);
  require(result);
  made.variant.destruction = device.destroyer(device.driver.DestroyPipeline, handle);
  return std::move(made.variant);
}

}  // namespace underpass::layer
