#pragma once

#include <vulkan/vulkan_core.h>

#include "layer/state/device.h"
#include "passes/lower_pipeline.h"

// Turns create infos into plain data. This is the only code that knows where shader code can come
// from, and which pointers Vulkan ignores: those may be garbage, so state decides, never null.
namespace underpass::layer {

// From flags2 if that is there, else from `flags`.
uint64_t pipelineFlags(VkPipelineCreateFlags flags, const void* chain);

// Null unless the stage's code is given inline.
const VkShaderModuleCreateInfo* inlineModule(const VkPipelineShaderStageCreateInfo& stage);

VkShaderStageFlagBits stageBit(spv::ExecutionModel stage);

struct PipelineDescription {
  // These two are empty when no stage needs lowering.
  std::vector<passes::Shader> shaders;
  std::vector<std::shared_ptr<const ShaderCode>> code;  // Keeps the shaders' words alive.
  passes::PipelineState state;
  const VkPipelineVertexInputStateCreateInfo* vertexInput = nullptr;  // Null if it is dynamic.
  bool dynamicStride = false;
};

ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkGraphicsPipelineCreateInfo& info);

}  // namespace underpass::layer
