#include "layer/stages/pass/spare_queries.h"

namespace underpass::layer::stages {

void SpareQueries::addTo(const QueryPool& own, uint32_t query, CommandBuffer& buffer,
                         ComputeSection& section) const {
  const VkDeviceSize stride = VkDeviceSize{8} * own.values();
  buffer.barrier(kComputeWork | kTransferWork, kTransferWork);
  buffer.stages().driver.CmdCopyQueryPoolResults(buffer.handle(), pool, first, count,
                                                 results.handle(), offset, stride,
                                                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  for (VkDeviceSize value = 0; value < stride; value += 8) {
    section.copyQueries(
        {.source = results.address() + offset + value, .additions = own.addressOf(query) + value},
        count);
  }
}

}  // namespace underpass::layer::stages
