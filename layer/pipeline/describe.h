#pragma once

#include <vulkan/vulkan_core.h>

#include "layer/state/device.h"
#include "passes/lower_pipeline.h"

// Turns create infos into plain data. This is the only code that knows where shader code can come
// from, and which pointers Vulkan ignores: those may be garbage, so state decides, never null.
namespace underpass::layer {

// From flags2 if that is there, else from `flags`.
uint64_t pipelineFlags(VkPipelineCreateFlags flags, const void* chain);

VkShaderStageFlagBits stageBit(spv::ExecutionModel stage);

// Keeps a shader's words alive.
struct ShaderSource {
  ShaderModule module;
  std::vector<uint32_t> replacement;
};

struct PipelineDescription {
  std::vector<passes::Shader> shaders;  // In the order in which they run; never empty.
  std::vector<ShaderSource> sources;    // One for each.
  bool needsLowering = false;
  bool asksForPlanes = false;  // The application does, and not the settings.
  passes::Target target;
  passes::PipelineState state;
  const VkPipelineVertexInputStateCreateInfo* vertexInput = nullptr;  // Null if it is dynamic.
  bool dynamicStride = false;

  bool isSkipped() const { return shaders[0].treatments[passes::kSkip]; }
};

ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkGraphicsPipelineCreateInfo& info);
ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkComputePipelineCreateInfo& info);

}  // namespace underpass::layer
