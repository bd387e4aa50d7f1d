#pragma once

#include "layer/stages/pass/compute_section.h"

namespace underpass::layer::stages {

// A query cannot begin twice. Where it must count in several stretches, these count in its place,
// and their results go to what the layer adds to it. They last as long as the recording.
class SpareQueries {
 public:
  // Outside a render pass, as is `addTo`. Throws DriverFailure.
  SpareQueries(CommandBuffer& buffer, VkQueryType type, uint32_t count);

  VkQueryPool handle() const { return pool_; }
  void addTo(const ActiveQuery& own, ComputeSection& section, uint32_t first, uint32_t count) const;

 private:
  CommandBuffer& buffer_;
  uint32_t values_;
  VkQueryPool pool_ = VK_NULL_HANDLE;
  std::shared_ptr<const GpuBuffer> results_;
};

}  // namespace underpass::layer::stages
