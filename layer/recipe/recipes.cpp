#include "layer/recipe/recipes.h"

#include <nlohmann/json.hpp>

#include "layer/hooks/hook.h"

namespace underpass::layer {

void Recipes::noteDevice(const VkDeviceCreateInfo&, uint32_t) {}
nlohmann::json Recipes::recipeOf(const VkGraphicsPipelineCreateInfo&) const { return {}; }
nlohmann::json Recipes::recipeOf(const VkComputePipelineCreateInfo&) const { return {}; }
std::span<const Hook> recipeHooks() { return {}; }

}  // namespace underpass::layer
