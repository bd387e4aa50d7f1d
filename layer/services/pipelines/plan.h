#pragma once

#include <chrono>

#include "layer/core/graphics_state.h"
#include "layer/services/pipelines/shader_module.h"
#include "layer/services/programs/program.h"
#include "passes/pipeline/lower_pipeline.h"

namespace underpass::layer {

// Keeps a shader's words alive.
struct ShaderSource {
  ShaderModule module;
  std::vector<uint32_t> replacement;
};

// A pipeline as plain data, for the passes.
struct LoweringRequest {
  std::vector<passes::Shader> shaders;  // In the order in which they run.
  std::vector<ShaderSource> sources;    // One for each.
  passes::Target target;
  passes::PipelineState state;
  bool needsLowering = false;
  bool isPart = false;         // Of pipelines that are yet to be put together.
  bool asksForPlanes = false;  // The application does, and not the settings.

  bool has(spv::ExecutionModel stage) const;
  bool isSkipped() const { return !shaders.empty() && shaders[0].treatments[passes::kSkip]; }
};

using Milliseconds = std::chrono::duration<double, std::milli>;

// What becomes of a pipeline's shaders.
struct PipelinePlan {
  LoweringRequest request;
  passes::LoweredPipeline lowered;
  std::optional<ir::Error> refusal;
  std::vector<std::string> notes;  // Logged already, and kept for the dump.
  Milliseconds duration{};

  // A shader that the application did not give; else null.
  const passes::LoweredShader* addedStage() const;
  // Whether the driver gets no stage between the vertex and fragment shaders.
  bool dropsStages() const;
  bool dropsFragmentShader() const;
  // For when it must be compiled from a state that has outlived its call.
  void refuseIfLost(std::optional<VkStructureType> lost);
  // Logs the refusal, or else the rewrites.
  VkResult report(const Log& log) const;
};

// These describe the shaders, swap in replacements, and lower them.
// A pipeline's steps may change its create info.
PipelinePlan planCompute(const Device& device, const ShaderStage& stage, Copier* copier = nullptr,
                         VkComputePipelineCreateInfo* info = nullptr);
PipelinePlan planGraphics(const Device& device, const GraphicsState& state,
                          const VariantRequest* variant = nullptr);
// For stages whose neighbours are not known yet. If they are sure to be compiled again then, the
// driver gets only placeholders now.
PipelinePlan planPart(const Device& device, const GraphicsState& state);

// Their first steps, in describe.cpp and choose.cpp. All throw ir::Error.
LoweringRequest describeShaders(const Device& device, std::span<const ShaderStage> stages);
void describeState(const Device& device, const GraphicsState& state, LoweringRequest& request);
// Decides by the settings and their filters what is done to the shaders.
void chooseLowerings(const Device& device, LoweringRequest& request);

VkShaderStageFlagBits stageBit(spv::ExecutionModel stage);

}  // namespace underpass::layer
