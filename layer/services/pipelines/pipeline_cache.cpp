#include "layer/services/pipelines/pipeline_cache.h"

#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

VkResult create(Device& device, const VkPipelineCacheCreateInfo* given,
                const VkAllocationCallbacks*, VkPipelineCache* handle) {
  VkPipelineCacheCreateInfo info = *given;
  // The application can promise that only for its own calls.
  info.flags &= ~VK_PIPELINE_CACHE_CREATE_EXTERNALLY_SYNCHRONIZED_BIT;
  auto cache = std::make_shared<PipelineCache>();
  require(device.driver.CreatePipelineCache(device.handle, &info, nullptr, &cache->handle));
  adopt(device, cache, device.driver.DestroyPipelineCache);
  *handle = cache->handle;
  return VK_SUCCESS;
}

VkResult merge(Device& device, VkPipelineCache target, uint32_t count,
               const VkPipelineCache* sources) {
  const auto cache = device.objects.find<PipelineCache>(target);
  ++cache->merges;
  while (const int running = cache->compilations) cache->compilations.wait(running);
  const VkResult result = device.driver.MergePipelineCaches(device.handle, target, count, sources);
  --cache->merges;
  return result;
}

}  // namespace

CacheUse::CacheUse(PipelineCache* cache) : cache_(cache && cache->merges == 0 ? cache : nullptr) {
  if (!cache_) return;
  ++cache_->compilations;
  if (cache_->merges == 0) handle_ = cache_->handle;
}

CacheUse::~CacheUse() {
  if (cache_ && --cache_->compilations == 0) cache_->compilations.notify_all();
}

void keepPipelineCaches(Device& device) {
  hook<&DeviceDispatch::CreatePipelineCache, create>(device);
  hook<&DeviceDispatch::DestroyPipelineCache, releaseKept<PipelineCache>>(device);
  hook<&DeviceDispatch::MergePipelineCaches, merge>(device);
}

}  // namespace underpass::layer
