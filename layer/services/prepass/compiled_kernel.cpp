#include "layer/services/prepass/compiled_kernel.h"

namespace underpass::layer {
namespace {

// Those of one layout, by their code and state.
class SharedKernels {
 public:
  std::shared_ptr<const CompiledKernel> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find(key);
    return found == kernels_.end() ? nullptr : found->second.lock();
  }

  void add(const std::string& key, const std::shared_ptr<const CompiledKernel>& kernel) {
    const std::lock_guard lock(mutex_);
    kernels_[key] = kernel;
    if (kernels_.size() <= 2 * kept_) return;
    std::erase_if(kernels_, [](const auto& entry) { return entry.second.expired(); });
    kept_ = kernels_.size();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const CompiledKernel>> kernels_;
  size_t kept_ = 0;
};

// A kernel has a file of its own in a dump.
PipelinePlan planOf(const PipelineBuild& build, passes::LoweredShader kernel) {
  const std::string note = "kernel for " + kernel.name;
  kernel.stage = spv::ExecutionModelGLCompute;
  return {.request = {.target = build.device.service<Pipelines>().target,
                      .state = {.fetchesVertices = build.plan.request.state.fetchesVertices,
                                .savesVertices = build.plan.request.state.savesVertices}},
          .lowered = {.shaders = {std::move(kernel)}, .causes = build.plan.lowered.causes},
          .notes = {note}};
}

const VkPipelineRobustnessCreateInfo* robustnessOf(const GraphicsState& state,
                                                   VkShaderStageFlagBits stage) {
  const auto* own = find<VkPipelineRobustnessCreateInfo>(state.stage(stage)->info.pNext);
  return own ? own : find<VkPipelineRobustnessCreateInfo>(state.info().pNext);
}

}  // namespace

std::shared_ptr<const CompiledKernel> kernelFor(const PipelineBuild& build,
                                                const PipelineLayout& layout,
                                                const StageKernel& source) {
  const GraphicsState& state = build.state;
  const VkShaderStageFlagBits stage = stageBit(source.shader.stage);
  const std::span code = source.shader.code;
  const auto* robustness = robustnessOf(state, stage);
  const VkFlags flags = state.flags() & (VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                                         VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);

  std::vector<uint32_t> facts{stage, flags};
  if (robustness) {
    facts.insert(facts.end(), {robustness->storageBuffers, robustness->uniformBuffers,
                               robustness->vertexInputs, robustness->images});
  }
  std::string key = hashOf({reinterpret_cast<const char*>(code.data()), code.size_bytes()});
  for (const uint32_t fact : facts) key += " " + std::to_string(fact);
  auto& shared = layout.privateData<SharedKernels>();
  if (auto kernel = shared.find(key)) return kernel;

  auto kernel = std::make_shared<CompiledKernel>(
      CompiledKernel{{build.device, layout, stage, source.sets, kLaunchRange}});
  VkComputePipelineCreateInfo info = kernelInfo(*kernel->layout.layout());
  info.flags = flags | (state.flags() & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
  if (robustness) state.copier->add(info.pNext, *robustness);
  kernel->pipeline = compileKernel(build.device, info, code, build.cache,
                                   [&] { return planOf(build, source.shader); });
  shared.add(key, kernel);
  return kernel;
}

}  // namespace underpass::layer
