#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

// What one part of a recipe says of another, which drivers follow without looking. Whether the
// state is otherwise valid is for the validation layer to say.
namespace underpass::tools::replay {

// For the create info of a layout, a sampler or a render pass.
void checkObjectIndices(const void* info, const std::string& place);

void checkSpecialization(const VkSpecializationInfo* info, const std::string& place);

// `subpassCount` is that of its render pass, if it has one.
void checkPipelineIndices(const VkGraphicsPipelineCreateInfo& info, size_t subpassCount);
void checkPipelineIndices(const VkComputePipelineCreateInfo& info);

}  // namespace underpass::tools::replay
