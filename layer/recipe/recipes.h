#pragma once

#include <vulkan/vulkan_core.h>

#include <nlohmann/json_fwd.hpp>

namespace underpass::layer {

// What it takes to create a device's pipelines again in another process. Used only while dumping.
class Recipes {
 public:
  // `info` is what the driver gets.
  void noteDevice(const VkDeviceCreateInfo& info, uint32_t apiVersion);

  // `info` is what the driver gets, but for its stages' modules and inline code, which are left
  // out. The result holds no handle or address, so it is the same in every run.
  nlohmann::json recipeOf(const VkGraphicsPipelineCreateInfo& info) const;
  nlohmann::json recipeOf(const VkComputePipelineCreateInfo& info) const;
};

}  // namespace underpass::layer
