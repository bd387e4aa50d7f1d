#pragma once

#include <array>

#include "layer/stages/objects.h"
#include "layer/vulkan/chain.h"
#include "passes/prepass/prepass.h"

namespace underpass::layer::stages {

struct Stages;
class KernelSetLayout;

// What kernels need to know of the state that a pipeline may fix or leave dynamic.
struct DrawState {
  std::optional<VkPrimitiveTopology> topology;
  std::optional<bool> restarts;
  std::optional<uint32_t> patchVertices;
  std::optional<bool> hasLowerLeftOrigin;
  std::optional<bool> provokesLast;
  std::optional<uint32_t> rasterStream;
  std::optional<VkPolygonMode> polygonMode;

  // Empty where the state is dynamic.
  static DrawState fixedBy(const VkGraphicsPipelineCreateInfo& info, bool tessellates);
  DrawState completedBy(const DrawState& dynamic) const;
};

bool hasAdjacency(VkPrimitiveTopology topology);
// Whether the driver can be told of it.
bool isNative(VkPrimitiveTopology topology, const passes::Target& target);

struct VertexInput {
  std::vector<VkVertexInputBindingDescription2EXT> bindings;
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
};

// The kernels that run before a pipeline's raster shader.
struct StreamedPipeline {
  struct Kernel {
    struct Set {
      uint32_t index;
      std::shared_ptr<KernelSetLayout> ofCopy;  // Null if it takes the application's set.
    };

    std::vector<Set> sets;  // Those that it uses.
    VkPipelineLayout layout = VK_NULL_HANDLE;
    Cleanup layoutCleanup;
    VkPipeline pipeline = VK_NULL_HANDLE;
    Cleanup cleanup;
  };

  passes::prepass::PrepassPlan plan;  // Without the kernels' code.
  std::shared_ptr<const PipelineLayout> layout;
  std::array<Kernel, 4> kernels;           // By execution model.
  std::optional<VertexInput> vertexInput;  // Empty if it is dynamic.
  bool hasDynamicStrides = false;
};

// A pipeline of the driver's, and what must run before it. Without that it draws natively.
struct Variant {
  VkPipeline handle = VK_NULL_HANDLE;
  std::shared_ptr<const StreamedPipeline> streamed;
};

// What a draw's dynamic state can ask of a pipeline that was not made for it.
struct Needs {
  bool streams = false;   // For a topology with adjacency.
  bool outlines = false;  // For a polygon mode that shows where clipping cuts.
  // For the driver's own geometry shader, in a pass that is replayed for each layer.
  bool layers = false;
  bool capture = false;  // For a pass whose transform feedback runs in compute.

  bool any() const { return streams || outlines || layers || capture; }
};

// An application's pipeline, of which some or all draws run in compute.
class HeldPipeline {
 public:
  using Compile = std::function<Variant(Needs)>;

  // `possible` says what `compile` can be asked for.
  HeldPipeline(const Stages& stages, Variant own, const DrawState& fixed, Needs possible,
               Compile compile);

  const Variant& own() const { return variants_[0]; }
  const DrawState& fixed() const { return fixed_; }
  bool maySortLayers() const;
  Needs needsOf(const DrawState& dynamic, bool passSortsLayers) const;
  // Compiles it the first time. Throws DriverFailure.
  const Variant& variant(Needs needs) const;

 private:
  const Stages& stages_;
  DrawState fixed_;
  Needs possible_;
  Compile compile_;
  mutable std::mutex mutex_;
  mutable std::array<Variant, 4> variants_;
  mutable std::vector<Cleanup> cleanups_;
};

// Makes the kernels. `info` is the whole pipeline, before it is turned to the raster shader's
// needs. `beforeEach` sees each kernel's create info, and returns what to call with the driver's
// answer.
using KernelWatcher = std::function<std::function<void(VkResult)>(
    const passes::LoweredShader&, const VkComputePipelineCreateInfo&)>;
std::shared_ptr<const StreamedPipeline> makeStreamedPipeline(
    Stages& stages, const VkGraphicsPipelineCreateInfo& info,
    const passes::prepass::PrepassPlan& plan, VkPipelineCache cache,
    const KernelWatcher& beforeEach);

// Points a create info at the state that its raster shader needs: its own attributes, and a list.
class RasterPipelineState {
 public:
  RasterPipelineState(VkGraphicsPipelineCreateInfo& info, const passes::prepass::PrepassPlan& plan);
  RasterPipelineState(const RasterPipelineState&) = delete;

 private:
  VkPipelineVertexInputStateCreateInfo input_;
  VkPipelineInputAssemblyStateCreateInfo assembly_;
  VkPipelineRasterizationStateCreateInfo rasterization_{};
  ChainCopy rasterizationChain_{nullptr};
  std::vector<VkDynamicState> states_;
  VkPipelineDynamicStateCreateInfo dynamic_{};
};

}  // namespace underpass::layer::stages
