#pragma once

#include <chrono>

#include "layer/pipeline/describe.h"

namespace underpass::layer {

using Milliseconds = std::chrono::duration<double, std::milli>;

// What becomes of a pipeline's shaders.
struct PipelinePlan {
  PipelineDescription description;
  passes::LoweredPipeline lowered;
  std::optional<ir::Error> refusal;
  std::vector<std::string> notes;  // Logged already, and kept for the dump.
  Milliseconds duration{};

  // A shader that the application did not give; else null.
  const passes::LoweredShader* addedStage() const;
  // Whether the driver gets no stage between the vertex and fragment shaders.
  bool dropsStages() const;
  // Null if its draws need nothing. Its bindings are still to be chosen.
  std::shared_ptr<FedPipeline> feed() const;

  // For when it must be compiled from our copy of its state, and that lacks a struct.
  void refuseIfLost(std::optional<VkStructureType> lost);
  // Logs the refusal, or else the rewrites.
  VkResult report(const Device& device) const;
};

// Swaps in replacements, and lowers the shaders.
PipelinePlan planPipeline(Device& device, ir::Result<PipelineDescription> description);

}  // namespace underpass::layer
