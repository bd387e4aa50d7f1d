#pragma once

#include "layer/pipeline/describe.h"
#include "layer/pipeline/vertex_input.h"

// One pipeline's create info as the driver should get it, with all that it points to.
namespace underpass::layer {

// Shader modules that live for one pipeline creation.
class TemporaryStages {
 public:
  TemporaryStages(Device& device, const VkAllocationCallbacks* allocator)
      : device_(device), allocator_(allocator) {}
  TemporaryStages(const TemporaryStages&) = delete;
  ~TemporaryStages();

  VkResult replaceCode(VkPipelineShaderStageCreateInfo& stage, std::span<const uint32_t> code);

 private:
  Device& device_;
  const VkAllocationCallbacks* allocator_;
  std::vector<VkShaderModule> modules_;
  std::vector<ChainCopy> chains_;
};

class RewrittenGraphics {
 public:
  using Info = VkGraphicsPipelineCreateInfo;

  RewrittenGraphics(Device& device, const VkAllocationCallbacks* allocator, const Info& original)
      : device_(device), info_(original), chain_(original.pNext), temporaries_(device, allocator) {}

  // Logs why it fails.
  VkResult prepare();
  const Info& info() const { return info_; }
  // After the driver's call: hands its answers on to the application.
  void finish(VkPipeline created) const;

 private:
  VkResult lower(const PipelineDescription& description);
  void report(const std::string& shader, const std::string& reason) const;
  VkResult replaceStages(const std::vector<passes::LoweredShader>& shaders);
  VkResult addFeed(const passes::DrawInputs& inputs, const PipelineDescription& description);
  void makeRoomForFeedback();

  Device& device_;
  Info info_;
  ChainCopy chain_;
  TemporaryStages temporaries_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  std::vector<VkPipelineCreationFeedback> feedback_;
  std::span<VkPipelineCreationFeedback> applicationFeedback_;
  std::optional<FedVertexInput> vertexInput_;
  std::shared_ptr<FedPipeline> fed_;
};

// Compute shaders are not lowered, but inline code may share a module with shaders that are.
class RewrittenCompute {
 public:
  using Info = VkComputePipelineCreateInfo;

  RewrittenCompute(Device& device, const VkAllocationCallbacks* allocator, const Info& original)
      : device_(device), info_(original), temporaries_(device, allocator) {}

  VkResult prepare();
  const Info& info() const { return info_; }
  void finish(VkPipeline /*created*/) const {}

 private:
  Device& device_;
  Info info_;
  TemporaryStages temporaries_;
};

}  // namespace underpass::layer
