#include "layer/stages/pass/spare_queries.h"

namespace underpass::layer::stages {

SpareQueries::SpareQueries(CommandBuffer& buffer, VkQueryType type, uint32_t count)
    : buffer_(buffer), values_(QueryPool::valuesOf(type)) {
  const Stages& stages = buffer.stages();
  const VkQueryPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count};
  require(stages.driver.CreateQueryPool(stages.device.handle, &info, nullptr, &pool_));
  buffer.keep(stages.destroyer(stages.driver.DestroyQueryPool, pool_));
  results_ = GpuBuffer::create(stages.device, VkDeviceSize{8} * values_ * count, kKernelUsage,
                               GpuBuffer::Place::Device);
  buffer.keep(results_);
  stages.driver.CmdResetQueryPool(buffer.handle(), pool_, 0, count);
}

// The kernel sums a run of single values, so only one query with two of them goes at a time.
void SpareQueries::addTo(const ActiveQuery& own, ComputeSection& section, uint32_t first,
                         uint32_t count) const {
  const Stages& stages = buffer_.stages();
  const VkDeviceSize stride = VkDeviceSize{8} * values_;
  buffer_.barrier(kComputeWork | kTransferWork, kTransferWork);
  stages.driver.CmdCopyQueryPoolResults(buffer_.handle(), pool_, first, count, results_->handle(),
                                        stride * first, stride,
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  const VkDeviceAddress additions = stages.queryPools.find(own.pool)->addressOf(own.query);
  for (VkDeviceSize offset = 0; offset < stride; offset += 8) {
    section.copyQueries(
        {.source = results_->address() + stride * first + offset, .additions = additions + offset},
        count);
  }
}

}  // namespace underpass::layer::stages
