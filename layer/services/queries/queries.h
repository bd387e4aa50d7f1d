#pragma once

#include "layer/services/compute/compute.h"

// The driver does not see what kernels count, and a query cannot begin twice. So the layer keeps a
// sum for each query, and adds it to every result.
namespace underpass::layer {

// Only pools that count something of draws have a record.
struct QueryPool : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_QUERY_POOL;

  VkDeviceSize bytesOf(uint32_t queries) const { return VkDeviceSize{8} * values * queries; }
  Address addressOf(uint32_t query) const { return additions.address + bytesOf(query); }
  // 0 if it does not count that.
  Address addressOf(uint32_t query, VkQueryPipelineStatisticFlags statistic) const;

  // The driver's has only one value if it is a stand-in.
  uint32_t driverValues() const { return isStandIn ? 1 : values; }

  VkQueryType type;
  // The driver lacks the type. Its pool has empty occlusion queries, which only become available.
  bool isStandIn = false;
  VkQueryPipelineStatisticFlags statistics = 0;
  uint32_t values = 1;  // Of each query.
  BufferPlace additions;
  Cleanup ofAdditions;
};

// Whether the driver must not be given the query, since only kernels count for it.
bool isCountedByKernelsAlone(const Device& device, const ActiveQuery& query);
bool beginsQueryOfKernels(const Device& device, const Command& command);

// What is to be added to those sums.
class Additions {
 public:
  // A target of 0 is left out.
  void add(Address target, uint64_t count);
  void addStored(Address target, Address source, bool isWide = false);
  // After the sources have been written. Its caller makes the sums visible.
  void record(Dispatcher& dispatcher);

 private:
  std::map<Address, uint64_t> known_;
  std::vector<Addition> stored_;
};

}  // namespace underpass::layer
