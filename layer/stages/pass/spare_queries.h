#pragma once

#include "layer/stages/pass/compute_section.h"

namespace underpass::layer::stages {

// A query cannot begin twice. Where it must count in several stretches, spare ones count in its
// place, and their results go to what the layer adds to it.
struct SpareQueries {
  VkQueryPool pool;
  uint32_t first;
  uint32_t count;            // Only 1, if each has two values.
  const GpuBuffer& results;  // With room for theirs at `offset`.
  VkDeviceSize offset;

  // Outside a render pass.
  void addTo(const QueryPool& own, uint32_t query, CommandBuffer& buffer,
             ComputeSection& section) const;
};

}  // namespace underpass::layer::stages
