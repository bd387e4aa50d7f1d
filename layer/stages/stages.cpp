#include "layer/stages/stages.h"

#include "layer/stages/record/command.h"
#include "layer/vulkan/registry.h"
#include "passes/prepass/capabilities.h"

namespace underpass::layer::stages {

VkFlags pipelineStagesOf(bool geometry, bool tessellation) {
  constexpr VkFlags kTessellation = VK_PIPELINE_STAGE_TESSELLATION_CONTROL_SHADER_BIT |
                                    VK_PIPELINE_STAGE_TESSELLATION_EVALUATION_SHADER_BIT;
  return (geometry ? VkFlags{VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT} : 0) |
         (tessellation ? kTessellation : 0);
}

Stages::Stages(Device& owner)
    : device(owner),
      driver(withAliasesMerged(owner.next, owner.capabilities.driver().usableVersion)),
      emulatedStages(pipelineStagesOf(owner.target.emulates(passes::kGeometryShaderFeature),
                                      owner.target.emulates(passes::kTessellationShaderFeature))) {
  DeviceDispatch ours = driver;
  holdAll(ours);
  useOlderForms(ours);
  followBuffers(ours);
  followLayouts(ours);
  followDescriptorSets(ours);
  followRenderPasses(ours, !owner.target.writesLayers);
  followQueries(ours);
  followQueues(ours);
  followCommandBuffers(ours);
  takeOver(owner.next, driver, ours);
}

void Stages::close() {
  heaps.report();
  commandBuffers.clear();
  pipelines.clear();
  device.libraries.clear();
  pipelineLayouts.clear();
  lastingSets.clear();
  descriptorPools.clear();
  setLayouts.clear();
  imageViews.clear();
  queryPools.clear();
  heaps.clear();
  kernels.clear();
}

VkDeviceSize Stages::sizeOf(VkBuffer buffer) const {
  const std::shared_ptr<const VkDeviceSize> size = bufferSizes.find(buffer);
  return size ? *size : 0;
}

}  // namespace underpass::layer::stages
