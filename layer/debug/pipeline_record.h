#pragma once

#include <vulkan/vulkan_core.h>

#include <chrono>
#include <span>
#include <string>

namespace underpass::passes {
struct LoweredShader;
}

namespace underpass::layer {

struct Device;
struct PipelinePlan;

// One pipeline's file in the dump. Every change rewrites it.
class PipelineRecord {
 public:
  // Writes the pipeline and its code, so this must come before the driver sees either. `info` is
  // what the driver gets, but for the code.
  PipelineRecord(const Device& device, const PipelinePlan& plan,
                 const VkGraphicsPipelineCreateInfo& info);
  PipelineRecord(const Device& device, const PipelinePlan& plan,
                 const VkComputePipelineCreateInfo& info);
  // For a stage that runs in compute.
  PipelineRecord(const Device& device, passes::LoweredShader kernel,
                 const VkComputePipelineCreateInfo& info);
  PipelineRecord(const Device& device, const PipelinePlan& plan,
                 std::span<const VkShaderCreateInfoEXT> infos);

  void setResult(VkResult result);
  void setName(const std::string& name);

 private:
  template <class Recipe>
  void start(const PipelinePlan& plan, const char* kind, Recipe recipe);
  template <class Edit>
  void rewrite(Edit edit);

  const Device& device_;
  std::string file_;
  std::string text_;  // A fraction of the size of the same as a tree.
  std::chrono::steady_clock::time_point started_;
};

}  // namespace underpass::layer
