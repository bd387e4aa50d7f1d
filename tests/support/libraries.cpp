#include "tests/support/libraries.h"

namespace underpass::test {
namespace {

constexpr VkFlags kRetains = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
                             VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;

VkPipeline makePart(Objects& libraries, const VkGraphicsPipelineCreateInfo& whole, VkFlags part) {
  const bool isInput = part == VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
  const bool isEarly = part == VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
  const bool isFragment = part == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  std::vector stages(whole.pStages, whole.pStages + whole.stageCount);
  std::erase_if(stages, [&](const VkPipelineShaderStageCreateInfo& stage) {
    return !(stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? isFragment : isEarly);
  });
  const VkGraphicsPipelineLibraryCreateInfoEXT which{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      const_cast<void*>(isEarly ? whole.pNext : nullptr), part};
  VkGraphicsPipelineCreateInfo info = whole;
  info.pNext = &which;
  info.flags = kRetains;
  info.stageCount = stages.size();
  info.pStages = stages.empty() ? nullptr : stages.data();
  if (!isEarly && !isFragment) info.layout = VK_NULL_HANDLE;
  if (isInput) info.renderPass = VK_NULL_HANDLE;
  return libraries.pipeline(info);
}

VkPipeline link(Objects& owner, const std::vector<VkPipeline>& parts, VkFlags flags,
                VkPipelineLayout layout) {
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                              nullptr, static_cast<uint32_t>(parts.size()),
                                              parts.data()};
  return owner.pipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                         .pNext = &linked,
                         .flags = flags,
                         .layout = layout,
                         .basePipelineIndex = -1});
}

}  // namespace

VkPipeline linkFromLibraries(Device& device, Objects& owner, const Scene& scene, const Draw& draw,
                             VkPipelineLayout layout) {
  std::vector<VkPipeline> parts;
  {
    Objects brief(device);
    const PipelineInfo whole(device, Target(brief, scene), draw);
    for (const VkFlags part : {VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
                               VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
                               VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT}) {
      parts.push_back(makePart(owner, whole.info, part));
    }
  }
  if (scene.route == Route::FastLinked) return link(owner, parts, 0, layout);
  VkPipeline shaders = link(owner, {parts[0], parts[3]}, kRetains, layout);
  return link(owner, {parts[1], shaders, parts[2]},
              VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT, layout);
}

}  // namespace underpass::test
