#include "tools/selftest/recipe.h"

#include "tools/inspect/compile.h"
#include "tools/selftest/shapes.h"

namespace underpass::tools::selftest {
namespace {

std::string preludeOf(const std::string& suffix) {
  const char* own = suffix == "frag"   ? "layout(location = 0) flat in mediump vec4 colour;\n"
                                         "layout(location = 0) out vec4 pixel;\n"
                    : suffix == "tesc" ? ""
                                       : "layout(location = 0) flat out mediump vec4 colour;\n";
  return std::string("#version 460\n#extension GL_ARB_shader_viewport_layer_array : enable\n") +
         own + kShapesInGlsl;
}

std::vector<VkPipelineShaderStageCreateInfo> createStages(offscreen::Device& device,
                                                          const Recipe& recipe) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  auto add = [&](VkShaderStageFlagBits stage, const std::string& suffix, const std::string& text) {
    if (text.empty()) return;
    const std::vector<uint32_t> code =
        compileSource({"selftest." + suffix, suffix, preludeOf(suffix) + text});
    const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = code.size() * sizeof code[0],
                                          .pCode = code.data()};
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stage,
                      .module = device.create(vkCreateShaderModule, vkDestroyShaderModule, module),
                      .pName = "main"});
  };
  add(VK_SHADER_STAGE_VERTEX_BIT, "vert", recipe.vertex);
  add(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "tesc", recipe.control);
  add(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, "tese", recipe.evaluation);
  add(VK_SHADER_STAGE_GEOMETRY_BIT, "geom", recipe.geometry);
  add(VK_SHADER_STAGE_FRAGMENT_BIT, "frag", recipe.fragment);
  return stages;
}

}  // namespace

Recipe plainRecipe() {
  return {.vertex = R"(
            layout(location = 0) in vec4 position;
            layout(location = 1) in vec4 given;
            void main() {
              gl_Position = position;
              colour = given;
            })",
          .inputRate = VK_VERTEX_INPUT_RATE_VERTEX};
}

VkPipeline createPipeline(offscreen::Device& device, const Recipe& recipe, VkPipelineLayout layout,
                          VkRenderPass renderPass) {
  const std::vector<VkPipelineShaderStageCreateInfo> stages = createStages(device, recipe);
  const VkVertexInputBindingDescription binding{
      0, sizeof(Vertex), recipe.inputRate.value_or(VK_VERTEX_INPUT_RATE_VERTEX)};
  const VkVertexInputAttributeDescription attributes[] = {
      {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, position)},
      {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, colour)}};
  const uint32_t bindings = recipe.inputRate ? 1 : 0;
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      recipe.nextOfVertexInput,
      0,
      bindings,
      &binding,
      2 * bindings,
      attributes};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = recipe.topology,
      .primitiveRestartEnable = recipe.restarts};
  const VkPipelineTessellationStateCreateInfo patches{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 1};
  std::vector<VkViewport> areas;
  areas.reserve(recipe.viewports.size());
  for (const auto& [offset, extent] : recipe.viewports) {
    areas.push_back(
        {float(offset.x), float(offset.y), float(extent.width), float(extent.height), 0, 1});
  }
  const auto count = static_cast<uint32_t>(areas.size());
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      nullptr,
      0,
      count,
      areas.data(),
      count,
      recipe.viewports.data()};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .polygonMode = recipe.polygonMode,
      .cullMode = recipe.cullMode,
      .frontFace = VK_FRONT_FACE_CLOCKWISE,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState colour{.colorWriteMask = 0xF};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &colour};
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = recipe.next,
      .stageCount = static_cast<uint32_t>(stages.size()),
      .pStages = stages.data(),
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pTessellationState = recipe.control.empty() ? nullptr : &patches,
      .pViewportState = &viewports,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &samples,
      .pColorBlendState = &blend,
      .layout = layout,
      .renderPass = renderPass};
  VkPipeline pipeline = VK_NULL_HANDLE;
  offscreen::check(
      vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
      "create a pipeline");
  return device.own(pipeline, vkDestroyPipeline);
}

}  // namespace underpass::tools::selftest
