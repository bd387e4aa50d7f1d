#pragma once

#include "layer/parts/library.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {

// The one create info that says what a set of linked libraries says. Its code is inline.
class WholePipeline {
 public:
  // `link` is the create info that links them.
  WholePipeline(const Library& library, const VkGraphicsPipelineCreateInfo& link);
  WholePipeline(const WholePipeline&) = delete;

  const VkGraphicsPipelineCreateInfo& info() const { return info_; }
  const GivenShaders& shaders() const { return shaders_; }
  // A struct of the libraries that it lacks.
  std::optional<VkStructureType> lost() const { return lost_; }

 private:
  void takeState(Library::Part part, const VkGraphicsPipelineCreateInfo& source);
  void takeStages(const LibraryState& source, bool fragment);
  void takeChain(const VkGraphicsPipelineCreateInfo& source);
  void settleSampleCount();
  void takeViewMask(const Library& library);
  void takeVertexRobustness(const Library& library);
  void takeFlags(const Library& library, const VkGraphicsPipelineCreateInfo& link);
  void takeFeedback(const VkGraphicsPipelineCreateInfo& link);
  bool rasterizes() const;
  void prepend(const void*& chain, const void* node, size_t size);

  VkGraphicsPipelineCreateInfo info_;
  GivenShaders shaders_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  std::vector<VkDynamicState> dynamicStates_;
  VkPipelineDynamicStateCreateInfo dynamic_{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO};
  VkPipelineMultisampleStateCreateInfo multisample_{};
  std::deque<std::vector<std::byte>> nodes_;
  std::optional<VkStructureType> lost_;
};

}  // namespace underpass::layer
