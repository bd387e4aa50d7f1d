#include "tests/replay/spread.h"

#include <deque>

namespace underpass::test {
namespace {

constexpr VkFormat kColor = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkFormat kDepth = VK_FORMAT_D32_SFLOAT;
constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;

// Becomes a pointer of any type.
struct Ignored {
  const void* value;
  template <class T>
  operator const T*() const {
    return static_cast<const T*>(value);
  }
};

// Its set layout is gone by the time of the pipelines, and another may have that handle.
VkPipelineLayout createLayout(Application& application, Ignored ignored) {
  VkSampler sampler = application.create(vkCreateSampler, vkDestroySampler,
                                         {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                          .magFilter = VK_FILTER_LINEAR,
                                          .mipLodBias = -0.1f});
  const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, &sampler},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, ignored},
      {2, VK_DESCRIPTOR_TYPE_SAMPLER, 0, VK_SHADER_STAGE_ALL, ignored}};
  const VkDescriptorBindingFlags none[3] = {};
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 3, none};
  const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             &flags, 0, 3, bindings};
  VkDescriptorSetLayout set{};
  UNDERPASS_CHECK(vkCreateDescriptorSetLayout(application.device(), &info, nullptr, &set));
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, 16};
  VkPipelineLayout layout = application.create(
      vkCreatePipelineLayout, vkDestroyPipelineLayout,
      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &range});
  vkDestroyDescriptorSetLayout(application.device(), set, nullptr);
  application.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, {info.sType});
  return layout;
}

// Subpass 0 has only colour, and subpass 1 only depth.
VkRenderPass createRenderPass(Application& application, Ignored ignored) {
  const VkAttachmentDescription attachments[] = {
      {0, kColor, VK_SAMPLE_COUNT_1_BIT, {}, {}, {}, {}, kLayout, kLayout},
      {0, kDepth, VK_SAMPLE_COUNT_1_BIT, {}, {}, {}, {}, kLayout, kLayout}};
  const VkAttachmentReference color{0, kLayout};
  const VkAttachmentReference depth{1, kLayout};
  const VkSubpassDescription subpasses[] = {
      {.pInputAttachments = ignored, .colorAttachmentCount = 1, .pColorAttachments = &color},
      {.pColorAttachments = ignored, .pDepthStencilAttachment = &depth}};
  const VkSubpassDependency dependency{0, 1, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                                       VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT};
  return application.create(vkCreateRenderPass, vkDestroyRenderPass,
                            {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 2, attachments,
                             2, subpasses, 1, &dependency});
}

VkRenderPass createRenderPass2(Application& application) {
  const VkAttachmentDescription2 attachment{.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                            .format = kColor,
                                            .samples = VK_SAMPLE_COUNT_4_BIT,
                                            .initialLayout = kLayout,
                                            .finalLayout = kLayout};
  const VkAttachmentReference2 color{VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, 0, kLayout};
  const VkSubpassDescription2 subpass{.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                      .colorAttachmentCount = 1,
                                      .pColorAttachments = &color};
  return application.create(
      vkCreateRenderPass2, vkDestroyRenderPass,
      {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2, nullptr, 0, 1, &attachment, 1, &subpass});
}

constexpr VkVertexInputBindingDescription kBinding{.stride = 16};
constexpr VkVertexInputAttributeDescription kAttribute{.format = VK_FORMAT_R32G32B32A32_SFLOAT};
constexpr VkPipelineVertexInputStateCreateInfo kVertexInput{
    VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    nullptr,
    0,
    1,
    &kBinding,
    1,
    &kAttribute};
constexpr VkViewport kViewport{.width = 8, .height = 8, .maxDepth = 1};
constexpr VkRect2D kScissor{.extent = {8, 8}};
constexpr VkPipelineColorBlendAttachmentState kWriteAll{.colorWriteMask = 0xf};
constexpr VkPipelineColorBlendStateCreateInfo kBlend{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
    .attachmentCount = 1,
    .pAttachments = &kWriteAll,
    .blendConstants = {0.1f, 0.2f, 0.3f, 0.4f}};
constexpr VkPipelineDepthStencilStateCreateInfo kDepthTest{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
    .depthTestEnable = VK_TRUE};

// The state in which the pipelines differ.
struct Variant {
  VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineViewportStateCreateInfo viewport{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                             nullptr,
                                             0,
                                             1,
                                             &kViewport,
                                             1,
                                             &kScissor};
  VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                    .pVertexInputState = &kVertexInput,
                                    .pInputAssemblyState = &assembly,
                                    .pViewportState = &viewport,
                                    .pRasterizationState = &raster,
                                    .pMultisampleState = &multisample,
                                    .pColorBlendState = &kBlend};
};

std::vector<VkPipelineShaderStageCreateInfo> createStages(Application& application) {
  return {application.stage(Stage::Vertex, R"(
              layout(location = 0) in vec4 position;
              void main() {
                gl_Position = position;
                gl_ClipDistance[0] = float(gl_VertexIndex ^ )" +
                                               std::string(kGraphicsMarker) + ");}"),
          application.stage(Stage::Fragment, R"(
              layout(binding = 0) uniform sampler2D picture;
              layout(location = 0) out vec4 color;
              void main() { color = texture(picture, gl_FragCoord.xy); })"),
          application.stage(Stage::TessControl, R"(
              layout(vertices = 3) out;
              void main() { gl_TessLevelInner[0] = 1; })"),
          application.stage(Stage::TessEval, R"(
              layout(triangles) in;
              void main() { gl_Position = gl_TessCoord.xyzz; })")};
}

}  // namespace

void createGraphicsSpread(Application& application, const void* ignoredValue) {
  const Ignored ignored{ignoredValue};
  const auto stages = createStages(application);
  VkPipelineLayout layout = createLayout(application, ignored);
  VkRenderPass renderPass = createRenderPass(application, ignored);
  std::deque<Variant> variants;
  auto add = [&]() -> Variant& {
    Variant& variant = variants.emplace_back();
    variant.info.stageCount = 2;
    variant.info.pStages = stages.data();
    variant.info.pTessellationState = ignored;
    variant.info.pDepthStencilState = ignored;
    variant.info.layout = layout;
    variant.info.renderPass = renderPass;
    return variant;
  };

  const VkPipelineRenderingCreateInfo overridden{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                 nullptr, 0, ignoredValue ? 1u : 0u, ignored};
  add().info.pNext = &overridden;

  Variant& depthOnly = add();
  depthOnly.info.stageCount = 1;
  depthOnly.info.subpass = 1;
  depthOnly.info.pDepthStencilState = &kDepthTest;
  depthOnly.info.pColorBlendState = ignored;

  const VkSampleMask mask = 5;
  Variant& multisampled = add();
  multisampled.info.renderPass = createRenderPass2(application);
  multisampled.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  multisampled.multisample.pSampleMask = &mask;

  const VkPipelineRenderingCreateInfo rendering{overridden.sType, nullptr, 0, 1, &kColor, kDepth};
  Variant& withoutPass = add();
  withoutPass.info.pNext = &rendering;
  withoutPass.info.renderPass = VK_NULL_HANDLE;
  withoutPass.info.pDepthStencilState = &kDepthTest;

  const VkPipelineTessellationDomainOriginStateCreateInfo origin{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, nullptr,
      VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT};
  const VkPipelineTessellationStateCreateInfo patches{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, &origin, 0, 3};
  Variant& tessellated = add();
  tessellated.info.stageCount = 4;
  tessellated.info.pTessellationState = &patches;
  tessellated.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;

  const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT,
                                   VK_DYNAMIC_STATE_SCISSOR,
                                   VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
                                   VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
                                   VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
                                   VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
                                   VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE};
  const VkPipelineDynamicStateCreateInfo dynamicState{
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, std::size(states), states};
  Variant& dynamic = add();
  dynamic.info.pDynamicState = &dynamicState;
  dynamic.info.pVertexInputState = ignored;
  dynamic.viewport.pViewports = ignored;
  dynamic.viewport.pScissors = ignored;
  dynamic.raster.rasterizerDiscardEnable = VK_TRUE;

  Variant& discarding = add();
  discarding.info.stageCount = 1;
  discarding.raster.rasterizerDiscardEnable = VK_TRUE;
  discarding.info.pViewportState = ignored;
  discarding.info.pMultisampleState = ignored;
  discarding.info.pColorBlendState = ignored;

  std::vector<VkGraphicsPipelineCreateInfo> infos(variants.size());
  for (size_t i = 0; i < infos.size(); ++i) infos[i] = variants[i].info;
  application.createPipelines(infos);
}

void createCompute(Application& application) {
  const uint32_t data[] = {0xdeadbeef, 0x01020304};
  const VkSpecializationMapEntry entry{7, 4, 4};
  const VkSpecializationInfo specialization{1, &entry, sizeof data, data};
  VkPipelineCreationFeedback whole{};
  VkPipelineCreationFeedback ofStage{};
  const VkPipelineCreationFeedbackCreateInfo feedback{
      VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr, &whole, 1, &ofStage};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .pNext = &feedback,
                                   .flags = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                                            VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT,
                                   .stage = application.stage(Stage::Compute, R"(
          layout(constant_id = 7) const int factor = 1;
          layout(binding = 1) buffer Results { int result; };
          void main() { result = result * factor + )" + std::string(kComputeMarker) +
                                                                                  ";}"),
                                   .layout = createLayout(application, {})};
  info.stage.pSpecializationInfo = &specialization;
  application.createPipeline(info);
}

}  // namespace underpass::test
