#pragma once

#include "tests/fuzz/request.h"
#include "tests/support/shader_tools.h"

namespace underpass::test {

struct SamplePipeline {
  std::string name;
  std::vector<Spirv> modules;

  // It refers to `modules`.
  Request request(uint32_t seed) const;
};

// Valid pipelines that between them give every pass something to do.
std::vector<SamplePipeline> samplePipelines(const GlslOptions& options = {});

// Runs the optimizations that the seed chooses, in the order that it chooses.
Spirv optimizeAtRandom(const Spirv& code, uint32_t seed);

}  // namespace underpass::test
