#pragma once

#include <vulkan/vulkan_core.h>

#include "layer/state/device.h"
#include "passes/pipeline/lower_pipeline.h"

// Turns create infos into plain data. This is the only code that knows where shader code can come
// from, and which pointers Vulkan ignores: those may be garbage, so state decides, never null.
namespace underpass::layer {

bool isDynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);
// From flags2 if that is there, else from `flags`.
uint64_t pipelineFlags(VkPipelineCreateFlags flags, const void* chain);

// The parts of a pipeline that the create info itself describes, as opposed to its libraries.
VkGraphicsPipelineLibraryFlagsEXT describedParts(const VkGraphicsPipelineCreateInfo& info);
// Empty if those parts have none.
std::span<const VkPipelineShaderStageCreateInfo> stagesOf(const VkGraphicsPipelineCreateInfo& info);

// Whether the stage has only an identifier of its code.
bool lacksCode(const VkPipelineShaderStageCreateInfo& stage);

VkShaderStageFlagBits stageBit(spv::ExecutionModel stage);

// What the application gives with some stages.
struct GivenShaders {
  std::vector<ShaderModule> modules;  // One for each, in their order.
  std::optional<passes::ClipPlanes> planes;
};

// These two throw ir::Error.
GivenShaders givenShaders(const Device& device, const VkGraphicsPipelineCreateInfo& info);
std::optional<passes::ClipPlanes> ownPlanesOf(const Device& device, const void* chain);

// Keeps a shader's words alive.
struct ShaderSource {
  ShaderModule module;
  std::vector<uint32_t> replacement;
};

struct PipelineDescription {
  std::vector<passes::Shader> shaders;  // In the order in which they run; never empty.
  std::vector<ShaderSource> sources;    // One for each.
  bool needsLowering = false;
  bool isPart = false;         // Of pipelines that are yet to be put together.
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
ir::Result<PipelineDescription> describePipeline(const Device& device,
                                                 const VkGraphicsPipelineCreateInfo& info,
                                                 const GivenShaders& given);
// Shader objects that are bound together. All their state is dynamic.
ir::Result<PipelineDescription> describeShaderObjects(
    const Device& device, std::span<const VkPipelineShaderStageCreateInfo> stages,
    const GivenShaders& given, bool movesSamples = false);
// Stages whose neighbours are not known yet. If they are sure to be compiled again then, the driver
// gets only placeholders now.
ir::Result<PipelineDescription> describePart(
    const Device& device, std::span<const VkPipelineShaderStageCreateInfo> stages,
    const GivenShaders& given);

}  // namespace underpass::layer
