#pragma once

#include "layer/services/pipelines/plan.h"
#include "layer/services/pipelines/unmet_requests.h"
#include "passes/pipeline/lowering_cache.h"

namespace underpass::layer {

// Follows one pipeline, or one set of shader objects, to its end. This one does nothing.
class Observation {
 public:
  virtual ~Observation() = default;
  virtual void setResult(VkResult) {}
  virtual void setName(const std::string&) {}
  // For a variant: the pipeline that the application knows.
  virtual void setOrigin(const Observation&) {}
  virtual std::shared_ptr<DrawObserver> observeDraws() const { return nullptr; }
};

// A graphics pipeline, or a part of one, between its lowering and the driver.
struct PipelineBuild {
  // Runs the steps' `edit`. One that throws ir::Error refuses the pipeline.
  void edit();

  Device& device;
  GraphicsState state;
  PipelinePlan plan;
  VkPipelineCache cache = VK_NULL_HANDLE;
  Variant variant;
  std::shared_ptr<Observation> observation;  // Once it is compiled from shader objects.
};

// What a feature or service does to pipelines. Each function is optional.
struct PipelineStep {
  // Before lowering: says what the passes must know.
  void (*describe)(const Device& device, const GraphicsState& state,
                   LoweringRequest& request) = nullptr;
  // After it, for a whole pipeline: says which draws need another variant.
  void (*vary)(const GraphicsState& state, const PipelinePlan& plan, Program& program) = nullptr;
  // After it, for each part, pipeline and variant: changes the state, and adds draw steps.
  void (*edit)(PipelineBuild& build) = nullptr;
  // Before a compute pipeline is lowered: describes it, and changes what the driver gets.
  void (*prepareCompute)(const Device& device, Copier& copier, VkComputePipelineCreateInfo& info,
                         LoweringRequest& request) = nullptr;
};

void addPipelineStep(Device& device, const PipelineStep& step);
// With the rules of all the steps. Null if its draws need nothing of the layer.
std::shared_ptr<Program> makeProgram(const Device& device, const GraphicsState& state,
                                     const PipelinePlan& plan, Variant own,
                                     const Observation& observation);

// Is told of each shader and pipeline before the driver sees it. The create infos are the driver's,
// but for their code.
class PipelineObserver {
 public:
  using Result = std::shared_ptr<Observation>;

  virtual ~PipelineObserver() = default;
  virtual void inspected(const ShaderCode& code, bool isValid) const = 0;
  virtual Result compiling(const PipelinePlan&, const VkGraphicsPipelineCreateInfo&) const = 0;
  virtual Result compiling(const PipelinePlan&, const VkComputePipelineCreateInfo&) const = 0;
  virtual Result compiling(const PipelinePlan&, std::span<const VkShaderCreateInfoEXT>) const = 0;
};

struct Pipelines {
  explicit Pipelines(const Device& device);
  ~Pipelines() { unmet.warn(log); }

  // Never null. Without an observer it does nothing.
  template <class Info>
  std::shared_ptr<Observation> observe(const PipelinePlan& plan, const Info& info) const {
    return observer ? observer->compiling(plan, info) : unobserved;
  }

  const Log& log;
  const passes::Target target;  // What every pipeline gets. Chosen ones may get more.
  const ReplaceFolder replacements;
  const std::shared_ptr<Observation> unobserved;
  UnmetRequests unmet;
  passes::LoweringCache cache;
  std::vector<PipelineStep> steps;
  std::unique_ptr<PipelineObserver> observer;
  bool hasLibraries = false;
};

}  // namespace underpass::layer
