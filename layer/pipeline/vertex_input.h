#pragma once

#include "layer/draw/fed_pipeline.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {

// A pipeline's fixed vertex input with the layer's attributes added.
class FedVertexInput {
 public:
  FedVertexInput(const VkPipelineVertexInputStateCreateInfo& original,
                 const passes::DrawInputs& inputs, uint32_t maxBindings);
  FedVertexInput(const FedVertexInput&) = delete;

  // Nothing if they do not fit.
  const std::optional<FeedBindings>& taken() const { return taken_; }
  const VkPipelineVertexInputStateCreateInfo& info() const { return info_; }
  const ChainCopy& chain() const { return chain_; }

 private:
  void dropDivisorsOfTaken();

  VkPipelineVertexInputStateCreateInfo info_;
  ChainCopy chain_;
  std::vector<VkVertexInputBindingDescription> bindings_;
  std::vector<VkVertexInputAttributeDescription> attributes_;
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors_;
  std::optional<FeedBindings> taken_;
};

}  // namespace underpass::layer
