#pragma once

#include "layer/parts/whole_pipeline.h"
#include "layer/pipeline/plan.h"
#include "layer/pipeline/vertex_input.h"
#include "layer/stages/pipelines.h"

// One pipeline's create info as the driver should get it, with all that it points to.
namespace underpass::layer {

// What graphics and compute pipelines share. Its shader modules live for one pipeline creation.
class RewrittenPipeline {
 public:
  RewrittenPipeline(Device& device, const VkAllocationCallbacks* allocator)
      : device_(device), allocator_(allocator) {}
  RewrittenPipeline(const RewrittenPipeline&) = delete;
  ~RewrittenPipeline();

 protected:
  void recordResult(VkPipeline created, VkResult result) const;
  // Dumps the pipeline, and then refuses it or gives `stages` their lowered code.
  template <class Info>
  VkResult carryOut(const PipelinePlan& plan, const Info& info,
                    std::span<VkPipelineShaderStageCreateInfo> stages);

  VkResult replaceCode(VkPipelineShaderStageCreateInfo& stage, std::span<const uint32_t> code);

  Device& device_;

 private:
  const VkAllocationCallbacks* allocator_;
  std::vector<VkShaderModule> modules_;
  std::vector<ChainCopy> chains_;
  std::shared_ptr<PipelineRecord> record_;
};

class RewrittenGraphics : public RewrittenPipeline {
 public:
  using Info = VkGraphicsPipelineCreateInfo;

  RewrittenGraphics(Device& device, VkPipelineCache cache, const VkAllocationCallbacks* allocator,
                    const Info& original)
      : RewrittenPipeline(device, allocator),
        cache_(cache),
        original_(original),
        info_(original),
        chain_(original.pNext) {}

  // Logs why it fails.
  VkResult prepare();
  const Info& info() const { return info_; }
  // After the driver's call: hands its answers on to the application.
  void finish(VkPipeline created, VkResult result) const;

  // Compiles a pipeline again, for dynamic state that it was not made for. Throws DriverFailure.
  static stages::Variant compileVariant(Device& device, const Library& source, stages::Needs needs);

 private:
  VkResult prepareLibrary(Library library);
  VkResult prepareLink(Library library);
  VkResult complete(PipelinePlan plan);
  void seal();
  void dropPatchStates();
  void adaptState(PipelinePlan& plan);
  void addAttributes(PipelinePlan& plan);
  void addFragmentStage();
  void dropStagesBeforeRaster();
  void settleStages();
  // In variants.cpp: what it takes to run the first stages in compute.
  void useNativeTopology();
  void notePossibleNeeds(const Info& whole, const PipelinePlan& plan);
  VkResult prepareStreams(const PipelinePlan& plan);
  void hold(VkPipeline created) const;

  VkPipelineCache cache_;
  const Info& original_;
  Info info_;
  ChainCopy chain_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  VkPipelineDynamicStateCreateInfo dynamic_{};
  std::vector<VkDynamicState> dynamicStates_;
  std::vector<VkPipelineCreationFeedback> feedback_;
  std::span<VkPipelineCreationFeedback> applicationFeedback_;
  std::optional<FedVertexInput> vertexInput_;
  std::shared_ptr<FedPipeline> fed_;
  std::shared_ptr<const Library>
      library_;  // What it is, or what `whole_` and variants are made of.
  std::optional<WholePipeline> whole_;
  VkPipelineInputAssemblyStateCreateInfo assembly_{};
  std::optional<stages::RasterPipelineState> rasterState_;
  std::shared_ptr<const stages::StreamedPipeline> streamed_;
  stages::DrawState fixed_;
  stages::Needs possibleNeeds_;
  bool isVariant_ = false;
  bool isLibrary_ = false;
};

class RewrittenCompute : public RewrittenPipeline {
 public:
  using Info = VkComputePipelineCreateInfo;

  RewrittenCompute(Device& device, VkPipelineCache, const VkAllocationCallbacks* allocator,
                   const Info& original)
      : RewrittenPipeline(device, allocator), info_(original) {}

  VkResult prepare();
  const Info& info() const { return info_; }
  void finish(VkPipeline created, VkResult result) const { recordResult(created, result); }

 private:
  Info info_;
};

}  // namespace underpass::layer
