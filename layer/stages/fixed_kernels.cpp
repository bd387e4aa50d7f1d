#include "layer/stages/fixed_kernels.h"

#include "layer/stages/stages.h"

namespace underpass::layer::stages {
namespace {

constexpr uint32_t kPlanRunsCode[] = {
#include "layer/stages/kernels/plan_runs.comp.inc"
};
constexpr uint32_t kPlanRestartsCode[] = {
#include "layer/stages/kernels/plan_restarts.comp.inc"
};
constexpr uint32_t kAssembleCode[] = {
#include "layer/stages/kernels/assemble.comp.inc"
};
constexpr uint32_t kCountPatchesCode[] = {
#include "layer/stages/kernels/count_patches.comp.inc"
};
constexpr uint32_t kPlanPatchesCode[] = {
#include "layer/stages/kernels/plan_patches.comp.inc"
};
constexpr uint32_t kTessellateCode[] = {
#include "layer/stages/kernels/tessellate.comp.inc"
};
constexpr uint32_t kPlanEmitsCode[] = {
#include "layer/stages/kernels/plan_emits.comp.inc"
};
constexpr uint32_t kCloseUpCode[] = {
#include "layer/stages/kernels/close_up.comp.inc"
};
constexpr uint32_t kCountClippedCode[] = {
#include "layer/stages/kernels/count_clipped.comp.inc"
};
constexpr uint32_t kPlanClippedCode[] = {
#include "layer/stages/kernels/plan_clipped.comp.inc"
};
constexpr uint32_t kClipCode[] = {
#include "layer/stages/kernels/clip.comp.inc"
};
constexpr uint32_t kTallyCode[] = {
#include "layer/stages/kernels/tally.comp.inc"
};
constexpr uint32_t kCaptureCode[] = {
#include "layer/stages/kernels/capture.comp.inc"
};
constexpr uint32_t kCopyQueriesCode[] = {
#include "layer/stages/kernels/copy_queries.comp.inc"
};
constexpr std::span<const uint32_t> kCode[] = {
    kPlanRunsCode,   kPlanRestartsCode, kAssembleCode, kCountPatchesCode, kPlanPatchesCode,
    kTessellateCode, kPlanEmitsCode,    kCloseUpCode,  kCountClippedCode, kPlanClippedCode,
    kClipCode,       kTallyCode,        kCaptureCode,  kCopyQueriesCode};

}  // namespace

// A dump needs it for the recipes of kernels.
template <class Info, class Create, class Destroy, class Object>
Cleanup FixedKernels::makeRecorded(VkObjectType type, const Info& info, Create create,
                                   Destroy destroy, Object& object) const {
  Device& device = stages_.device;
  Object made = VK_NULL_HANDLE;
  require(create(device.handle, &info, nullptr, &made));
  object = made;
  if (device.dumps()) device.recipes.noteObject(recipe::handleBits(made), &info);
  return Cleanup([&device, type, destroy, made] {
    device.recipes.forgetObject(type, recipe::handleBits(made));
    destroy(device.handle, made, nullptr);
  });
}

Cleanup FixedKernels::makeSetLayout(const VkDescriptorSetLayoutCreateInfo& info,
                                    VkDescriptorSetLayout& layout) const {
  return makeRecorded(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, info,
                      stages_.driver.CreateDescriptorSetLayout,
                      stages_.driver.DestroyDescriptorSetLayout, layout);
}

Cleanup FixedKernels::makeLayout(std::span<const VkDescriptorSetLayout> sets,
                                 VkPipelineLayout& layout) const {
  const VkPushConstantRange launch{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Launch)};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                        .pSetLayouts = sets.data(),
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &launch};
  return makeRecorded(VK_OBJECT_TYPE_PIPELINE_LAYOUT, info, stages_.driver.CreatePipelineLayout,
                      stages_.driver.DestroyPipelineLayout, layout);
}

Cleanup FixedKernels::makePipeline(VkComputePipelineCreateInfo info, std::span<const uint32_t> code,
                                   VkPipelineCache cache, VkPipeline& pipeline) const {
  const DeviceDispatch& driver = stages_.driver;
  VkDevice device = stages_.device.handle;
  const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
  require(driver.CreateShaderModule(device, &module, nullptr, &info.stage.module));
  VkPipeline made = VK_NULL_HANDLE;
  const VkResult result = driver.CreateComputePipelines(device, cache, 1, &info, nullptr, &made);
  driver.DestroyShaderModule(device, info.stage.module, nullptr);
  require(result);
  pipeline = made;
  return stages_.destroyer(driver.DestroyPipeline, made);
}

VkPipeline FixedKernels::pipeline(Fixed which) {
  const std::lock_guard lock(mutex_);
  const auto index = static_cast<size_t>(which);
  if (pipelines_[index] != VK_NULL_HANDLE) return pipelines_[index];
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = layout()};
  cleanups_.push_back(makePipeline(info, kCode[index], VK_NULL_HANDLE, pipelines_[index]));
  return pipelines_[index];
}

VkPipelineLayout FixedKernels::layout() {
  const std::lock_guard lock(mutex_);
  if (layout_ == VK_NULL_HANDLE) cleanups_.push_back(makeLayout({}, layout_));
  return layout_;
}

VkDescriptorSetLayout FixedKernels::emptySetLayout() {
  const std::lock_guard lock(mutex_);
  if (emptySetLayout_ == VK_NULL_HANDLE) {
    cleanups_.push_back(
        makeSetLayout({VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO}, emptySetLayout_));
  }
  return emptySetLayout_;
}

}  // namespace underpass::layer::stages
