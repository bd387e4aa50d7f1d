// The studio's shaders and pipelines.

#include "tests/render/stages/studio.h"
#include "tests/support/pipeline.h"

namespace underpass::test {
namespace {

constexpr const char* kPrelude = R"(#version 460
  #extension GL_ARB_shader_viewport_layer_array : enable
  layout(push_constant) uniform Push { int row, a, b, c, rest[28]; } push;
  layout(set = 0, binding = 0) buffer Stores { uint stores[]; };
  vec4 at(vec2 p) { return vec4((p + vec2(0, push.row)) / vec2(32, 128) - 1, 0.5, 1); }
)";

template <typename T>
uint32_t countOf(const std::vector<T>& list) {
  return static_cast<uint32_t>(list.size());
}

}  // namespace

const char* const kPlainVertex = R"(
  layout(location = 0) in vec4 value;
  layout(location = 0) out vec4 color;
  void main() {
    gl_Position = at(value.xy);
    gl_PointSize = 2;
    color = vec4(gl_VertexIndex, gl_InstanceIndex, value.z, 1);
  })";

const char* const kFlatFragment = R"(
  layout(location = 0) flat in vec4 color;
  layout(location = 0) out vec4 result;
  void main() { result = color; })";

std::string geometryShader(const std::string& input, const std::string& output,
                           const std::string& source) {
  return "layout(" + input + ") in; layout(" + output + R"() out;
    layout(location = 0) in vec4 colors[];
    layout(location = 0) out vec4 color;
    void put(vec2 p, vec4 c) {
      gl_Position = at(p);
      color = c;)" +
         (output.starts_with("points") ? "gl_PointSize = 1;" : "") + "EmitVertex(); }\n" + source;
}

std::string ledger(const std::string& input) {
  return geometryShader(input, "points, max_vertices = 6", R"(
    void main() {
      for (int i = 0; i < gl_in.length(); ++i) put(vec2(gl_PrimitiveIDIn % 64, i) + 0.5, colors[i]);
    })");
}

VkPipeline Studio::computePipeline(const std::string& source) {
  return objects.computePipeline(compileGlsl(Stage::Compute, kPrelude + source), layout);
}

VkPipeline Studio::pipeline(const Recipe& recipe) {
  Objects modules(objects.owner());
  const VkSpecializationMapEntry entry{0, 0, sizeof(recipe.constant)};
  const VkSpecializationInfo specialization{1, &entry, entry.size, &recipe.constant};
  std::map<Stage, Spirv> code;
  const auto add = [&](Stage stage, const std::string& source) {
    if (source.empty()) return;
    code[stage] = compileGlsl(stage, kPrelude + source, {recipe.spirvMinor});
  };
  add(Stage::Vertex, recipe.vertex);
  add(Stage::TessControl, recipe.control);
  add(Stage::TessEval, recipe.evaluation);
  add(Stage::Geometry, recipe.geometry);
  add(Stage::Fragment, recipe.fragment);
  if (recipe.edit) recipe.edit(code);
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  stages.reserve(code.size());
  for (const auto& [stage, words] : code) {
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stageBit(stage),
                      .module = modules.module(words),
                      .pName = "main",
                      .pSpecializationInfo = &specialization});
  }

  const VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr,
      countOf(recipe.divisors), recipe.divisors.data()};
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .pNext = recipe.divisors.empty() ? nullptr : &divisors,
      .vertexBindingDescriptionCount = recipe.attributes.empty() ? 0 : countOf(recipe.bindings),
      .pVertexBindingDescriptions = recipe.bindings.data(),
      .vertexAttributeDescriptionCount = countOf(recipe.attributes),
      .pVertexAttributeDescriptions = recipe.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = recipe.control.empty() ? recipe.topology : VK_PRIMITIVE_TOPOLOGY_PATCH_LIST,
      .primitiveRestartEnable = recipe.restart};
  const VkPipelineTessellationDomainOriginStateCreateInfo origin{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, nullptr,
      VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .pNext = recipe.lowerLeftOrigin ? &origin : nullptr,
      .patchControlPoints = recipe.patchSize};
  std::vector<VkViewport> viewports(recipe.viewports, {0, 0, kWidth, kHeight, 0, 1});
  std::vector<VkRect2D> scissors(recipe.viewports, {{}, {kWidth, kHeight}});
  VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = recipe.viewports,
      .pViewports = viewports.data(),
      .scissorCount = recipe.viewports,
      .pScissors = scissors.data()};
  const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, nullptr,
      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
  const void* ofRasterizer = recipe.lastVertexProvokes ? &provoking : nullptr;
  const VkPipelineRasterizationLineStateCreateInfoEXT lines{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
      ofRasterizer,
      VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT,
      VK_TRUE,
      1,
      recipe.stipple};
  VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .pNext = recipe.stipple ? &lines : ofRasterizer,
      .rasterizerDiscardEnable = recipe.fragment.empty(),
      .polygonMode = recipe.polygonMode,
      .cullMode = recipe.cull,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples =
          canvas_.resolves && recipe.subpass == 0 ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = recipe.writesDepth,
      .depthWriteEnable = recipe.writesDepth,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  if (recipe.fix) recipe.fix({viewports, scissors, viewport, rasterization, depth});
  const VkPipelineColorBlendAttachmentState attachment{
      .blendEnable = VK_TRUE,
      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
      .dstColorBlendFactor = VK_BLEND_FACTOR_CONSTANT_COLOR,
      .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
      .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
      .colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &attachment,
      .blendConstants = {0.5f, 0.5f, 0.5f, 0.5f}};
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = countOf(recipe.dynamic),
      .pDynamicStates = recipe.dynamic.data()};
  const VkPipelineRenderingCreateInfo rendering{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .viewMask = canvas_.viewMask,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &kColorFormat};
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = renderPass_ ? nullptr : &rendering,
      .flags = recipe.flags,
      .stageCount = countOf(stages),
      .pStages = stages.data(),
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pTessellationState = recipe.control.empty() ? nullptr : &tessellation,
      .pViewportState = &viewport,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .pDynamicState = &dynamic,
      .layout = recipe.layout ? recipe.layout : layout,
      .renderPass = renderPass_,
      .subpass = recipe.subpass};
  return recipe.libraries ? link(info) : objects.pipeline(info, recipe.cache);
}

VkPipeline Studio::link(VkGraphicsPipelineCreateInfo info) {
  const std::span stages(info.pStages, info.stageCount);
  const std::span<const VkPipelineShaderStageCreateInfo> stagesOfPart[] = {
      {}, stages.first(stages.size() - 1), stages.last(1), {}};
  VkGraphicsPipelineLibraryCreateInfoEXT part{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, const_cast<void*>(info.pNext)};
  info.pNext = &part;
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  std::vector<VkPipeline> parts(4);
  for (size_t i = 0; i < parts.size(); ++i) {
    part.flags = 1 << i;
    info.stageCount = stagesOfPart[i].size();
    info.pStages = stagesOfPart[i].data();
    parts[i] = objects.pipeline(info);
  }
  const VkPipelineLibraryCreateInfoKHR libraries{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                 nullptr, countOf(parts), parts.data()};
  return objects.pipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                           .pNext = &libraries,
                           .layout = info.layout});
}

}  // namespace underpass::test
