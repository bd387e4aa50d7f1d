#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <nlohmann/json_fwd.hpp>

#include "layer/recipe/ignored_state.h"
#include "layer/state/object_table.h"

namespace underpass::layer {

// What it takes to create a device's pipelines again in another process. Used only while dumping,
// and to know the render passes of pipeline libraries.
class Recipes {
 public:
  // `info` is what the driver gets.
  void noteDevice(const VkDeviceCreateInfo& info, uint32_t apiVersion);

  // For one of recipe::objectKinds(), once the driver has created it from `info`. The record holds
  // those of the objects that it names, which may be destroyed first.
  void noteObject(uint64_t handle, const void* info) noexcept;
  // Call this before destroying it.
  void forgetObject(VkObjectType type, uint64_t handle);
  // Null if there is no such object.
  std::shared_ptr<const nlohmann::json> findObject(VkObjectType type, uint64_t handle) const;

  IgnoredState ignoredStateOf(const VkGraphicsPipelineCreateInfo& info) const;

  // `info` is what the driver gets, but for its stages' modules and inline code, which are left
  // out. The result holds no handle or address, so it is the same in every run.
  nlohmann::json recipeOf(const VkGraphicsPipelineCreateInfo& info) const;
  nlohmann::json recipeOf(const VkComputePipelineCreateInfo& info) const;
  nlohmann::json recipeOf(std::span<const VkShaderCreateInfoEXT> infos) const;

 private:
  nlohmann::json recipeWith(nlohmann::json pipeline) const;

  std::shared_ptr<const nlohmann::json> device_;
  bool hasAdvancedBlending_ = false;
  // By type, since objects of different types may have the same handle.
  std::array<ObjectTable<uint64_t, const nlohmann::json>, recipe::kObjectKindCount> objects_;
};

}  // namespace underpass::layer
