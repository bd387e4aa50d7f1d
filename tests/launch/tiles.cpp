// Usage: tiles SHADERS [--occluder] [--unchecked] [--exit-at-end-of-input] [--linger]
// Draws a row of white tiles with one vertex shader and a fragment shader each, and exits with 1
// unless all are white. Tile i's shader is named "tile i" and holds the word 0x5EED0000 + i.
// With --linger it draws twice, and waits to be killed.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "examples/common/instance.h"
#include "examples/common/target.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kMarker = 0x5EED0000;
constexpr uint32_t kTileVertex[] = {
#include "tests/launch/tile.vert.inc"
};
constexpr uint32_t kTileFragment[] = {
#include "tests/launch/tile.frag.inc"
};
constexpr uint32_t kOccluderVertex[] = {
#include "tests/launch/occluder.vert.inc"
};

using Stage = VkPipelineShaderStageCreateInfo;

Stage createStage(Device& device, VkShaderStageFlagBits stage, std::span<const uint32_t> code,
                  const std::string& name) {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size_bytes(),
                                      .pCode = code.data()};
  VkShaderModule module = device.create(vkCreateShaderModule, vkDestroyShaderModule, info);
  const VkDebugUtilsObjectNameInfoEXT naming{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
      .objectHandle = reinterpret_cast<uint64_t>(module),
      .pObjectName = name.c_str()};
  const auto setName = reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
      vkGetDeviceProcAddr(device.handle(), "vkSetDebugUtilsObjectNameEXT"));
  check(setName(device.handle(), &naming), "name a module");
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = module,
          .pName = "main"};
}

// With a vertex stage alone it draws only depth.
VkPipeline createPipeline(Device& device, const Target& target, VkPipelineLayout layout,
                          const std::vector<Stage>& stages) {
  const VkPipelineVertexInputStateCreateInfo vertexInput{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo inputAssembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, float(target.extent().width), 1, 0, 1};
  const VkPipelineViewportStateCreateInfo viewports{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &viewport,
      .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = target.samples()};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  const VkPipelineColorBlendAttachmentState color{.colorWriteMask = stages.size() > 1 ? 0xFU : 0};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &color};
  const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = 1,
      .pDynamicStates = &scissor};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .stageCount = uint32_t(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &vertexInput,
                                          .pInputAssemblyState = &inputAssembly,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &rasterization,
                                          .pMultisampleState = &multisample,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout,
                                          .renderPass = target.renderPass()};
  VkPipeline pipeline;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a pipeline");
  return device.own(pipeline, vkDestroyPipeline);
}

Image drawTiles(uint32_t tiles, bool withOccluder, bool lingers) {
  const Instance instance(Route::kNative);
  const std::optional<Gpu> gpu = instance.bestGpu();
  if (!gpu) throw std::runtime_error("no GPU has clip and cull distances");
  Device device(gpu->handle, {.shaderClipDistance = VK_TRUE});
  Target target(device, {tiles, 1}, VK_SAMPLE_COUNT_1_BIT);
  VkPipelineLayout layout =
      device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                    VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});

  std::vector<std::pair<VkPipeline, VkRect2D>> draws;
  auto add = [&](const std::vector<Stage>& stages, VkRect2D area) {
    draws.emplace_back(createPipeline(device, target, layout, stages), area);
  };
  if (withOccluder) {
    add({createStage(device, VK_SHADER_STAGE_VERTEX_BIT, kOccluderVertex, "occluder")},
        {{0, 0}, target.extent()});
  }
  const Stage vertex = createStage(device, VK_SHADER_STAGE_VERTEX_BIT, kTileVertex, "every tile");
  for (uint32_t i = 0; i < tiles; ++i) {
    std::vector<uint32_t> code(std::begin(kTileFragment), std::end(kTileFragment));
    std::ranges::replace(code, kMarker, kMarker + i);
    add({vertex,
         createStage(device, VK_SHADER_STAGE_FRAGMENT_BIT, code, fmt::format("tile {}", i))},
        {{int32_t(i), 0}, {1, 1}});
  }
  auto record = [&](VkCommandBuffer commands) {
    for (const auto& [pipeline, area] : draws) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      vkCmdSetScissor(commands, 0, 1, &area);
      vkCmdDraw(commands, 3, 1, 0, 0);
    }
  };
  target.draw({}, record);
  if (lingers) {
    target.draw({}, record);
    pause();
  }
  return target.read();
}

int run(const std::vector<std::string>& arguments) {
  auto has = [&](const char* flag) { return std::ranges::count(arguments, flag) > 0; };
  if (has("--exit-at-end-of-input")) {
    std::thread(drawTiles, 1, false, false).detach();
    while (std::getchar() != EOF) {
    }
    return 0;
  }
  const Image picture =
      drawTiles(std::stoi(arguments.at(1)) - 1, has("--occluder"), has("--linger"));
  const size_t white = std::ranges::count(picture.pixels, Image::Pixel{255, 255, 255, 255});
  fmt::print("{} of {} tiles are white\n", white, picture.width);
  return white == picture.width || has("--unchecked") ? 0 : 1;
}

}  // namespace
}  // namespace underpass::examples

int main(int argc, char** argv) {
  try {
    return underpass::examples::run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tiles: %s\n", error.what());
    return 125;
  }
}
