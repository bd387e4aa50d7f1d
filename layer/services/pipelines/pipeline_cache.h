#pragma once

#include <atomic>

#include "layer/core/device.h"

namespace underpass::layer {

// Variants are compiled at a draw, with the cache that their pipeline was created with. So the
// driver's cache lives as long as this record.
struct PipelineCache : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_PIPELINE_CACHE;

  VkPipelineCache handle = VK_NULL_HANDLE;
  Cleanup destruction;
  std::atomic<int> compilations = 0;
  std::atomic<int> merges = 0;
};

// Nothing may use a cache while others are merged into it, and the application cannot know when the
// layer does. So a merge waits for these, and one that meets a merge goes without the cache.
class CacheUse {
 public:
  explicit CacheUse(PipelineCache* cache);
  CacheUse(const CacheUse&) = delete;
  ~CacheUse();

  VkPipelineCache handle() const { return handle_; }

 private:
  PipelineCache* cache_;
  VkPipelineCache handle_ = VK_NULL_HANDLE;
};

void keepPipelineCaches(Device& device);

}  // namespace underpass::layer
