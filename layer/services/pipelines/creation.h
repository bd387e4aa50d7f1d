#pragma once

#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {

struct PipelineRecord : Pipeline {
  std::shared_ptr<Observation> observation;
  // For a library. A fragment shader compiled alone cannot know what lowering will need of it, so
  // the state is kept, and the whole pipeline is compiled when it is linked.
  std::optional<GraphicsLibrary> library;
  bool hasPlaceholders = false;  // Then the driver's copy of it cannot be linked.
};

// One pipeline of a vkCreate*Pipelines call. After `prepare`, which logs why it fails, the driver
// gets `info`; `finish` takes its answer.
class Creation {
 protected:
  explicit Creation(Device& device);

  // Shows the pipeline to the observer, and then refuses it or gives `stages` their modules.
  template <class Info>
  VkResult handDown(const PipelinePlan& plan, const Info& shown, std::span<ShaderStage> stages);
  void addRecord(VkPipeline created, VkResult result);

  Device& device_;
  PipelineRecord* record();
  std::shared_ptr<Observation> observation_;
  std::shared_ptr<PipelineRecord> record_;

 private:
  std::vector<Cleanup> modules_;
};

class ComputeCreation : Creation {
 public:
  using Info = VkComputePipelineCreateInfo;

  ComputeCreation(Device& device, VkPipelineCache, const Info& original)
      : Creation(device), copier_(device.log), info_(original) {}

  VkResult prepare();
  const Info& info() const { return info_; }
  void finish(VkPipeline created, VkResult result) { addRecord(created, result); }

 private:
  Copier copier_;
  Info info_;
};

class GraphicsCreation : Creation {
 public:
  using Info = VkGraphicsPipelineCreateInfo;

  GraphicsCreation(Device& device, VkPipelineCache cache, const Info& original)
      : Creation(device), cache_(cache), original_(original), info_(original) {}

  VkResult prepare();
  const Info& info() const { return info_; }
  void finish(VkPipeline created, VkResult result);

 private:
  static Variant compileVariant(Device& device, const GraphicsLibrary& source,
                                VkPipelineCache cache, const VariantRequest& request,
                                const Observation& origin);
  // Throws ir::Error.
  GraphicsLibrary gather(GraphicsState own);
  VkResult prepareLibrary(GraphicsLibrary library);
  VkResult prepareWhole(GraphicsLibrary library, bool links);
  // Runs the steps, and makes the create info. The observer is shown `whole` if there is one.
  VkResult build(PipelineBuild& build, GraphicsState* whole = nullptr);
  void askForFeedback(GraphicsState& state);

  VkPipelineCache cache_;
  const Info& original_;
  Info info_;
  std::optional<PipelineBuild> build_;
  std::shared_ptr<Program> program_;
  bool hasPlaceholders_ = false;
  std::vector<VkPipelineCreationFeedback> feedback_;
  const VkPipelineCreationFeedbackCreateInfo* applicationFeedback_ = nullptr;
};

}  // namespace underpass::layer
