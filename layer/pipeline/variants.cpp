// The part of rewriting that hands a pipeline's first stages to kernels: when it is created, or at
// the first draw whose dynamic state calls for that.

#include "layer/pipeline/rewritten.h"
#include "layer/stages/stages.h"

namespace underpass::layer {

// For a dynamic topology it only gives the class, and in a library it only holds a place.
void RewrittenGraphics::useNativeTopology() {
  const VkPipelineInputAssemblyStateCreateInfo* given = info_.pInputAssemblyState;
  if (!given || stages::isNative(given->topology, device_.target)) return;
  assembly_ = *given;
  assembly_.topology = given->topology <= VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY
                           ? VK_PRIMITIVE_TOPOLOGY_LINE_STRIP
                           : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  info_.pInputAssemblyState = &assembly_;
}

void RewrittenGraphics::notePossibleNeeds(const Info& whole, const PipelinePlan& plan) {
  const std::vector<passes::Shader>& shaders = plan.description.shaders;
  const bool tessellates =
      shaders.size() > 1 && shaders[1].stage == spv::ExecutionModelTessellationControl;
  fixed_ = stages::DrawState::fixedBy(whole, tessellates);
  possibleNeeds_ = {
      .streams = device_.target.emulates(passes::kGeometryShaderFeature) && !fixed_.topology &&
                 !plan.lowered.prepass && !tessellates &&
                 plan.description.state.raster.primitive != passes::Primitive::Points,
      .outlines = plan.lowered.variesWithPolygonMode,
      .layers =
          !device_.target.writesLayers && !plan.lowered.prepass &&
          std::ranges::count(shaders, spv::ExecutionModelGeometry, &passes::Shader::stage) > 0,
      .capture = !plan.lowered.prepass &&
                 std::ranges::any_of(plan.description.sources, [](const ShaderSource& source) {
                   return source.module.code->mayCapture;
                 })};
}

VkResult RewrittenGraphics::prepareStreams(const PipelinePlan& plan) {
  notePossibleNeeds(info_, plan);
  if (possibleNeeds_.any() && !library_ && !isVariant_) {
    // Its modules have been found once already, so this cannot fail.
    const std::shared_ptr<const LibraryState> state = keepState(device_, original_);
    library_ = std::make_shared<Library>(Library{{state, state, state, state}, state});
  }
  if (!plan.lowered.prepass) {
    useNativeTopology();
    return VK_SUCCESS;
  }
  auto watch = [&](const passes::LoweredShader& kernel, const VkComputePipelineCreateInfo& info) {
    const auto record =
        device_.dumps() ? std::make_shared<PipelineRecord>(device_, kernel, info) : nullptr;
    return [record](VkResult result) {
      if (record) record->setResult(result);
    };
  };
  try {
    streamed_ =
        stages::makeStreamedPipeline(*device_.stages, info_, *plan.lowered.prepass, cache_, watch);
  } catch (const DriverFailure& failure) {
    return failure.result;
  }
  rasterState_.emplace(info_, *plan.lowered.prepass);
  dropStagesBeforeRaster();
  // The raster shader is made from another stage, whose values it has already.
  std::ranges::find(stages_, VK_SHADER_STAGE_VERTEX_BIT, &VkPipelineShaderStageCreateInfo::stage)
      ->pSpecializationInfo = nullptr;
  return VK_SUCCESS;
}

void RewrittenGraphics::hold(VkPipeline created) const {
  const bool varies = possibleNeeds_.any();
  if (!streamed_ && !varies) return;
  auto compile = [&device = device_, source = varies ? library_ : nullptr](stages::Needs needs) {
    return compileVariant(device, *source, needs);
  };
  stages::Stages& stages = *device_.stages;
  stages.hasHeldPipelines = true;
  stages.pipelines.add(
      created, std::make_shared<stages::HeldPipeline>(stages, stages::Variant{created, streamed_},
                                                      fixed_, possibleNeeds_, compile));
}

stages::Variant RewrittenGraphics::compileVariant(Device& device, const Library& source,
                                                  stages::Needs needs) {
  const WholePipeline whole(source, {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                     .layout = source.own->info->layout,
                                     .basePipelineIndex = -1});
  ir::Result<PipelineDescription> description =
      describePipeline(device, whole.info(), whole.shaders());
  if (description) {
    description->needsLowering = true;
    description->state.runsInCompute |= needs.streams;
    if (needs.outlines) description->state.raster.fillsPolygons = false;
  }
  PipelinePlan plan = planPipeline(device, std::move(description));
  plan.refuseIfLost(whole.lost());

  RewrittenGraphics rewritten(device, VK_NULL_HANDLE, nullptr, whole.info());
  rewritten.isVariant_ = true;
  require(rewritten.complete(std::move(plan)));
  // The device may not take code inline.
  for (VkPipelineShaderStageCreateInfo& stage : rewritten.stages_) {
    const auto* code = findInChain<VkShaderModuleCreateInfo>(
        stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code)
      require(rewritten.replaceCode(stage, {code->pCode, code->codeSize / sizeof(uint32_t)}));
  }
  VkPipeline created = VK_NULL_HANDLE;
  const VkResult result = device.next.CreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1,
                                                              &rewritten.info(), nullptr, &created);
  rewritten.recordResult(created, result);
  require(result);
  return {created, rewritten.streamed_};
}

}  // namespace underpass::layer
