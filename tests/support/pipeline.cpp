#include "tests/support/pipeline.h"

#include "tests/support/mesa.h"

#include <algorithm>

namespace underpass::test {
namespace {

constexpr VkVertexInputBindingDescription kVertexBinding{.stride = sizeof(Vertex)};
constexpr VkVertexInputAttributeDescription kAttributes[] = {
    {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0 * sizeof(Vec4)},
    {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 1 * sizeof(Vec4)},
    {2, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 2 * sizeof(Vec4)},
    {3, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 3 * sizeof(Vec4)}};
constexpr VkPipelineVertexInputStateCreateInfo kVertexInput{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions = &kVertexBinding,
    .vertexAttributeDescriptionCount = std::size(kAttributes),
    .pVertexAttributeDescriptions = kAttributes};

constexpr VkViewport kViewport{.width = kSize, .height = kSize, .maxDepth = 1};
constexpr VkRect2D kScissor{.extent = {kSize, kSize}};
constexpr VkPipelineViewportStateCreateInfo kViewportState{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
    .viewportCount = 1,
    .pViewports = &kViewport,
    .scissorCount = 1,
    .pScissors = &kScissor};

constexpr VkDescriptorSetLayoutBinding kBindings[] = {
    {kStorageBinding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
    {kTextureBinding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL},
    {kColorBinding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
    {kDepthBinding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
    {kSamplesBinding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}};

VkAttachmentDescription attachment(VkFormat format, VkSampleCountFlagBits samples) {
  return {.format = format,
          .samples = samples,
          .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
          .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
}

// A dynamic topology has to stay within the class of the pipeline's own.
VkPrimitiveTopology otherOfItsClass(VkPrimitiveTopology topology) {
  switch (topology) {
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST: return VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    default: return topology;
  }
}

}  // namespace

Target::Target(Objects& objects, const Scene& scene)
    : samples(scene.samples), colorAttachment(scene.colorAttachment) {
  const VkAttachmentDescription attachments[] = {attachment(kDepthFormat, samples),
                                                 attachment(kColorFormat, samples)};
  const VkAttachmentReference depth{0, VK_IMAGE_LAYOUT_GENERAL};
  const VkAttachmentReference color{1, VK_IMAGE_LAYOUT_GENERAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = colorAttachment,
                                     .pColorAttachments = &color,
                                     .pDepthStencilAttachment = &depth};
  const VkRenderPassMultiviewCreateInfo views{VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                              nullptr, 1, &scene.viewMask};
  renderPass = objects.create(vkCreateRenderPass, vkDestroyRenderPass,
                              {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                               .pNext = scene.viewMask ? &views : nullptr,
                               .attachmentCount = 1 + subpass.colorAttachmentCount,
                               .pAttachments = attachments,
                               .subpassCount = 1,
                               .pSubpasses = &subpass});
  setLayout = objects.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                              .bindingCount = std::size(kBindings),
                              .pBindings = kBindings});
  layout = objects.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                           .setLayoutCount = 1,
                           .pSetLayouts = &setLayout});
}

PipelineInfo::PipelineInfo(Device& device, const Target& target, const Draw& draw)
    : modules_(device), dynamicStates_(draw.dynamic) {
  for (const Shader& shader : draw.shaders) addStage(shader, draw.inlineModules);
  setGeometryState(draw);
  setFragmentState(target, draw);
  dynamic_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
              .dynamicStateCount = static_cast<uint32_t>(dynamicStates_.size()),
              .pDynamicStates = dynamicStates_.data()};
  info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = draw.chain,
      .stageCount = static_cast<uint32_t>(stages_.size()),
      .pStages = stages_.data(),
      .pVertexInputState = isDynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) ? nullptr : &kVertexInput,
      .pInputAssemblyState = &assembly_,
      .pTessellationState =
          draw.controlPoints && !isDynamic(VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT)
              ? &tessellation_
              : nullptr,
      .pViewportState = &kViewportState,
      .pRasterizationState = &rasterization_,
      .pMultisampleState = &multisample_,
      .pDepthStencilState = &depth_,
      .pColorBlendState = target.colorAttachment ? &blend_ : nullptr,
      .pDynamicState = dynamicStates_.empty() ? nullptr : &dynamic_,
      .layout = draw.layout ? draw.layout : target.layout,
      .renderPass = target.renderPass,
      .basePipelineIndex = -1};
  if (draw.edit) draw.edit(info);
}

void PipelineInfo::addStage(const Shader& shader, bool inlineModule) {
  StageData& data = stageData_.emplace_back(StageData{shader});
  data.module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                 .codeSize = shader.code.size() * sizeof(uint32_t),
                 .pCode = data.shader.code.data()};
  constexpr uint32_t kWord = sizeof(uint32_t);
  const auto constants = static_cast<uint32_t>(shader.constants.size());
  for (uint32_t id = 0; id < constants; ++id) data.entries.push_back({id, id * kWord, kWord});
  data.specialization = {constants, data.entries.data(), constants * kWord,
                         data.shader.constants.data()};
  stages_.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                     .pNext = inlineModule ? &data.module : nullptr,
                     .stage = stageBit(shader.stage),
                     .module = inlineModule ? VK_NULL_HANDLE : modules_.module(shader.code),
                     .pName = data.shader.entryPoint.c_str(),
                     .pSpecializationInfo = constants ? &data.specialization : nullptr});
}

void PipelineInfo::setGeometryState(const Draw& draw) {
  assembly_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
               .topology = draw.controlPoints ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : draw.topology};
  if (isDynamic(VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY)) {
    assembly_.topology = otherOfItsClass(assembly_.topology);
  }
  tessellation_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                   .patchControlPoints = draw.controlPoints};
  rasterization_ = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable =
          draw.rasterizerDiscard != isDynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE),
      .polygonMode = draw.polygonMode,
      .lineWidth = 1};
}

void PipelineInfo::setFragmentState(const Target& target, const Draw& draw) {
  multisample_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                  .rasterizationSamples = target.samples,
                  .sampleShadingEnable = draw.sampleShading,
                  .minSampleShading = 1,
                  .alphaToCoverageEnable = draw.alphaToCoverage};
  // Older validation layers check the ignored sample count against the render pass.
  if (LAVAPIPE_IS_CURRENT() && isDynamic(VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)) {
    multisample_.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
  }
  depth_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = VK_TRUE,
            .depthWriteEnable = draw.depthWrite,
            .depthCompareOp = draw.depthCompare};
  // Without a fragment shader, colours are undefined.
  const bool colors = std::ranges::any_of(
      draw.shaders, [](const Shader& shader) { return shader.stage == Stage::Fragment; });
  attachment_ = {.blendEnable = VK_TRUE,
                 .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                 .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                 .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                 .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                 .colorWriteMask = colors ? 0xfu : 0u};
  blend_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments = &attachment_};
}

bool PipelineInfo::isDynamic(VkDynamicState state) const {
  return std::ranges::count(dynamicStates_, state) != 0;
}

void setVertexInput(VkDevice device, VkCommandBuffer commands, uint32_t bindingNumber) {
  const VkVertexInputBindingDescription2EXT binding{
      .sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
      .binding = bindingNumber,
      .stride = sizeof(Vertex),
      .divisor = 1};
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
  for (const auto& [location, fixed, format, offset] : kAttributes) {
    attributes.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr,
                          location, bindingNumber, format, offset});
  }
  const auto set = UNDERPASS_DEVICE_COMMAND(device, vkCmdSetVertexInputEXT);
  set(commands, 1, &binding, attributes.size(), attributes.data());
}

Spirv codeOf(const ReceivedPipeline& pipeline, Stage stage) {
  for (const ReceivedStage& received : pipeline) {
    if (received.stage == stageBit(stage)) return received.code;
  }
  return {};
}

}  // namespace underpass::test
