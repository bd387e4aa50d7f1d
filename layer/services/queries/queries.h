#pragma once

#include "layer/services/compute/compute.h"
#include "layer/services/memory/gpu_buffer.h"

namespace underpass::layer {

struct Queries {
  std::set<VkQueryType> types;  // Those that the driver cannot answer alone.
};

// Only pools of those types have a record.
struct QueryPool : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_QUERY_POOL;
  static constexpr VkDeviceSize kBytesEach = 16;
  static constexpr VkDeviceSize kResultBytes = 24;  // Two values and the availability.

  uint32_t values() const { return type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 2 : 1; }
  VkDeviceSize resultOffsetOf(uint32_t query) const {
    return count * kBytesEach + query * kResultBytes;
  }
  VkDeviceAddress addressOf(uint32_t query) const {
    return additions->address() + query * kBytesEach;
  }

  VkQueryType type;
  uint32_t count;
  // Two 64-bit counts for each query, and then room for the driver's results on their way.
  std::unique_ptr<GpuBuffer> additions;
  VkQueryPool spares = VK_NULL_HANDLE;  // For queries of primitives: one for each.
  Cleanup ofSpares;
};

// A query cannot begin twice. Where it must count in several stretches, spare ones count in its
// place, and their results go to what the layer adds to it.
struct SpareQueries {
  VkQueryPool pool;
  uint32_t first;
  uint32_t count;            // Only 1, if each has two values.
  const GpuBuffer& results;  // With room for theirs at `offset`.
  VkDeviceSize offset;

  // Outside a render pass.
  void addTo(const QueryPool& own, uint32_t query, ComputeSection& section) const;
};

}  // namespace underpass::layer
