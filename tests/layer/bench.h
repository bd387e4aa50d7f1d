#pragma once

#include <cstring>

#include "tests/support/pipeline.h"

namespace underpass::test {

// A device of the test's own, on which to create pipelines by hand.
struct Bench {
  explicit Bench(const Stack& stack = {}, const Scene& scene = {})
      : device(stack), objects(device), target(objects, scene) {}

  PipelineInfo describe(const Draw& draw) { return {device, target, draw}; }

  // Leaves the handles in `pipelines`, which starts as garbage.
  VkResult create(const std::vector<VkGraphicsPipelineCreateInfo>& infos) {
    pipelines.resize(infos.size());
    std::memset(static_cast<void*>(pipelines.data()), 0xab, infos.size() * sizeof(uint64_t));
    const VkResult result = vkCreateGraphicsPipelines(device.handle(), {}, infos.size(),
                                                      infos.data(), nullptr, pipelines.data());
    for (VkPipeline pipeline : pipelines) objects.own(pipeline, vkDestroyPipeline);
    return result;
  }

  // A letter for each pipeline: made, or null.
  std::string outcome() const {
    std::string letters;
    for (VkPipeline pipeline : pipelines) letters += pipeline ? 'M' : '0';
    return letters;
  }

  Device device;
  Objects objects;
  Target target;
  std::vector<VkPipeline> pipelines;
};

}  // namespace underpass::test
