#pragma once

#include <nlohmann/json_fwd.hpp>

#include "layer/core/device.h"

namespace underpass::layer {

// What it takes to create a device and its pipelines again in another process. Each create info is
// what the driver gets, but for its code. A result holds no handle or address, so it is the same in
// every run.

nlohmann::json recipeOf(const Device& device, const VkDeviceCreateInfo& info);
nlohmann::json recipeOf(const Device& device, const VkGraphicsPipelineCreateInfo& info);
nlohmann::json recipeOf(const Device& device, const VkComputePipelineCreateInfo& info);
nlohmann::json recipeOf(const Device& device, std::span<const VkShaderCreateInfoEXT> infos);

}  // namespace underpass::layer
