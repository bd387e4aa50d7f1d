#include "layer/parts/library.h"

#include "layer/vulkan/chain.h"

namespace underpass::layer {
namespace {

std::span<const VkPipeline> linkedBy(const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = findInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if (!linked) return {};
  return {linked->pLibraries, linked->libraryCount};
}

}  // namespace

std::shared_ptr<const LibraryState> keepState(Device& device,
                                              const VkGraphicsPipelineCreateInfo& info) {
  auto state = std::make_shared<LibraryState>(device.recipes.ignoredStateOf(info));
  state->shaders = givenShaders(device, info);
  state->info = &state->storage("VkGraphicsPipelineCreateInfo", info);
  state->layout =
      device.lifetimes.hold(VK_OBJECT_TYPE_PIPELINE_LAYOUT, recipe::handleBits(info.layout));
  state->renderPass = device.lifetimes.hold(VK_OBJECT_TYPE_RENDER_PASS,
                                            recipe::handleBits(state->info->renderPass));
  return state;
}

bool involvesLibraries(const VkGraphicsPipelineCreateInfo& info) {
  return (pipelineFlags(info.flags, info.pNext) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) ||
         !linkedBy(info).empty();
}

ir::Result<Library> gatherLibrary(Device& device, const VkGraphicsPipelineCreateInfo& info) {
  return ir::attempt([&] {
    if (!device.usesLibraries) ir::unsupported("VK_EXT_graphics_pipeline_library is not enabled");
    Library library{.own = keepState(device, info)};
    for (size_t part = 0; part < library.parts.size(); ++part) {
      if (describedParts(info) >> part & 1) library.parts[part] = library.own;
    }
    for (VkPipeline handle : linkedBy(info)) {
      const std::shared_ptr<const Library> linked = device.libraries.find(handle);
      if (!linked) ir::unsupported("it links something that is not a live library");
      library.hasPlaceholders |= linked->hasPlaceholders;
      for (size_t part = 0; part < library.parts.size(); ++part) {
        if (linked->parts[part]) library.parts[part] = linked->parts[part];
      }
    }
    return library;
  });
}

}  // namespace underpass::layer
