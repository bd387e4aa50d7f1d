#include <deque>

#include "layer/hooks/hook.h"
#include "layer/pipeline/describe.h"
#include "layer/pipeline/rewritten.h"
#include "layer/stages/stages.h"

namespace underpass::layer {
namespace {

// An error comes before VK_PIPELINE_COMPILE_REQUIRED, and that before success.
VkResult worse(VkResult a, VkResult b) { return a < VK_SUCCESS || b == VK_SUCCESS ? a : b; }

// The pipelines that we accept go down in one call. One that we refuse stays null, as if the driver
// had failed it.
template <class Rewritten, auto Next>
VkResult createBatch(Device& device, VkDevice handle, VkPipelineCache cache, uint32_t count,
                     const typename Rewritten::Info* infos, const VkAllocationCallbacks* allocator,
                     VkPipeline* pipelines) {
  const auto next = device.next.*Next;
  constexpr int32_t kRefused = -1;
  std::deque<Rewritten> rewritten;
  std::vector<typename Rewritten::Info> accepted;
  std::vector<const Rewritten*> sources;
  std::vector<int32_t> places(count, kRefused);
  VkResult refusal = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    const uint64_t flags = pipelineFlags(infos[i].flags, infos[i].pNext);
    const auto base = static_cast<uint32_t>(infos[i].basePipelineIndex);
    const bool derives = (flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT) && base < i;
    const VkResult result =
        derives && places[base] == kRefused
            ? refusal
            : rewritten.emplace_back(device, cache, allocator, infos[i]).prepare();
    if (result == VK_SUCCESS) {
      places[i] = static_cast<int32_t>(accepted.size());
      accepted.push_back(rewritten.back().info());
      sources.push_back(&rewritten.back());
      if (derives) accepted.back().basePipelineIndex = places[base];
    } else {
      refusal = worse(refusal, result);
      if (flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
    }
  }
  if (accepted.empty()) return refusal;

  std::vector<VkPipeline> created(accepted.size());
  const VkResult result = next(handle, cache, static_cast<uint32_t>(accepted.size()),
                               accepted.data(), allocator, created.data());
  for (uint32_t i = 0; i < count; ++i) {
    if (places[i] != kRefused) pipelines[i] = created[static_cast<size_t>(places[i])];
  }
  for (size_t i = 0; i < created.size(); ++i) sources[i]->finish(created[i], result);
  return worse(refusal, result);
}

template <class Rewritten, auto Next>
VkResult createPipelines(Device& device, VkDevice handle, VkPipelineCache cache, uint32_t count,
                         const typename Rewritten::Info* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  if (!device.rewritesShaders()) {
    return (device.next.*Next)(handle, cache, count, infos, allocator, pipelines);
  }
  std::fill_n(pipelines, count, VK_NULL_HANDLE);
  constexpr auto create = createBatch<Rewritten, Next>;
  if (!device.dumps()) return create(device, handle, cache, count, infos, allocator, pipelines);

  // One at a time, so that a crash leaves only the guilty one unfinished in the dump.
  VkResult worst = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    typename Rewritten::Info info = infos[i];
    const uint64_t flags = pipelineFlags(info.flags, info.pNext);
    const auto base = static_cast<uint32_t>(info.basePipelineIndex);
    const bool derives = (flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT) && base < i;
    if (derives) {
      info.basePipelineHandle = pipelines[base];
      info.basePipelineIndex = -1;
    }
    const VkResult result = derives && pipelines[base] == VK_NULL_HANDLE
                                ? worst
                                : create(device, handle, cache, 1, &info, allocator, &pipelines[i]);
    if (result == VK_SUCCESS) continue;
    worst = worse(worst, result);
    if (flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
  }
  return worst;
}

void destroyPipeline(Device& device, VkDevice handle, VkPipeline pipeline,
                     const VkAllocationCallbacks* allocator) {
  device.fedPipelines.remove(pipeline);
  device.records.remove(pipeline);
  if (device.stages) device.stages->pipelines.remove(pipeline);
  device.libraries.remove(pipeline);
  device.next.DestroyPipeline(handle, pipeline, allocator);
}

constexpr auto createGraphics =
    createPipelines<RewrittenGraphics, &DeviceDispatch::CreateGraphicsPipelines>;
constexpr auto createCompute =
    createPipelines<RewrittenCompute, &DeviceDispatch::CreateComputePipelines>;

}  // namespace

std::span<const Hook> pipelineHooks() {
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCreateGraphicsPipelines, createGraphics), &Device::rewritesShaders},
      {UNDERPASS_HOOK(vkCreateComputePipelines, createCompute), &Device::rewritesShaders},
      {UNDERPASS_HOOK(vkDestroyPipeline, destroyPipeline), &Device::rewritesShaders},
  };
  return hooks;
}

}  // namespace underpass::layer
