#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr VkShaderStageFlags kStages = VK_SHADER_STAGE_ALL_GRAPHICS;
constexpr VkDescriptorType kUniformBuffer = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr VkPushConstantRange kPushConstants{kStages, 0, 128};
constexpr VkDescriptorType kTexture = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

VkDescriptorSetLayout createSetLayout(Device& device, bool hasTexture) {
  const VkDescriptorSetLayoutBinding bindings[] = {{0, kUniformBuffer, 1, kStages},
                                                   {1, kTexture, 1, kStages}};
  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = hasTexture ? 2U : 1U,
      .pBindings = bindings};
  return device.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, info);
}

VkDescriptorSet createSet(Device& device, VkDescriptorSetLayout layout, VkBuffer uniforms,
                          VkImageView texture) {
  const VkDescriptorPoolSize sizes[] = {{kUniformBuffer, 1}, {kTexture, 1}};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = 2,
                                        .pPoolSizes = sizes};
  const VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = device.create(vkCreateDescriptorPool, vkDestroyDescriptorPool, pool),
      .descriptorSetCount = 1,
      .pSetLayouts = &layout};
  VkDescriptorSet set;
  check(vkAllocateDescriptorSets(device.handle(), &info, &set), "allocate a descriptor set");

  const VkDescriptorBufferInfo buffer{uniforms, 0, VK_WHOLE_SIZE};
  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .dstSet = set,
                             .descriptorCount = 1,
                             .descriptorType = kUniformBuffer,
                             .pBufferInfo = &buffer};
  vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
  if (texture == VK_NULL_HANDLE) return set;
  const VkDescriptorImageInfo image{
      device.create(vkCreateSampler, vkDestroySampler,
                    VkSamplerCreateInfo{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}),
      texture, VK_IMAGE_LAYOUT_GENERAL};
  write = {write.sType, nullptr, set, 1, 0, 1, kTexture, &image};
  vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
  return set;
}

// Their modules live as long as this does.
struct Stages {
  VkDevice device;
  std::vector<VkPipelineShaderStageCreateInfo> infos;

  ~Stages() {
    for (const auto& info : infos) vkDestroyShaderModule(device, info.module, nullptr);
  }

  void add(const MeshPipeline::Stage& stage) {
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = stage.code.size_bytes(),
                                        .pCode = stage.code.data()};
    VkShaderModule module;
    check(vkCreateShaderModule(device, &info, nullptr, &module), "create a shader module");
    infos.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                     .stage = stage.kind,
                     .module = module,
                     .pName = "main"});
  }
};

}  // namespace

VkPipeline createPipeline(const Device& device, const Target& target,
                          const MeshPipeline::Program& program, VkPipelineLayout layout,
                          const void* next) {
  Stages stages{device.handle()};
  for (const MeshPipeline::Stage& stage : program.stages) stages.add(stage);
  const VkVertexInputBindingDescription binding{0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
  const VkVertexInputAttributeDescription attributes[] = {
      {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
      {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)}};
  const VkPipelineVertexInputStateCreateInfo vertexInput{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = 1,
      .pVertexBindingDescriptions = &binding,
      .vertexAttributeDescriptionCount = std::size(attributes),
      .pVertexAttributeDescriptions = attributes};
  const VkPipelineInputAssemblyStateCreateInfo inputAssembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = program.patchSize ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : program.topology};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = program.patchSize};
  const VkRect2D whole{{0, 0}, target.extent()};
  std::vector<VkViewport> areas = program.viewports;
  if (areas.empty()) areas = {{0, 0, float(whole.extent.width), float(whole.extent.height), 0, 1}};
  const std::vector scissors(areas.size(), whole);
  const VkPipelineViewportStateCreateInfo viewports{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = uint32_t(areas.size()),
      .pViewports = areas.data(),
      .scissorCount = uint32_t(scissors.size()),
      .pScissors = scissors.data()};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .polygonMode = program.polygonMode,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = target.samples()};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  const VkPipelineColorBlendAttachmentState opaque{
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &opaque};
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = next,
      .stageCount = uint32_t(stages.infos.size()),
      .pStages = stages.infos.data(),
      .pVertexInputState = &vertexInput,
      .pInputAssemblyState = &inputAssembly,
      .pTessellationState = program.patchSize ? &tessellation : nullptr,
      .pViewportState = &viewports,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .layout = layout,
      .renderPass = target.renderPass()};
  VkPipeline pipeline;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a pipeline");
  return pipeline;
}

MeshPipeline::MeshPipeline(Device& device, const Target& target, const Program& program,
                           const Mesh& mesh, std::span<const std::byte> uniforms, const void* next)
    : vertices_(device.upload(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                              std::as_bytes(std::span(mesh.vertices)))),
      indices_(
          device.upload(VK_BUFFER_USAGE_INDEX_BUFFER_BIT, std::as_bytes(std::span(mesh.indices)))) {
  VkDescriptorSetLayout setLayout = createSetLayout(device, program.texture != VK_NULL_HANDLE);
  set_ = createSet(device, setLayout, device.upload(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, uniforms),
                   program.texture);
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &setLayout,
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &kPushConstants};
  layout_ = device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout, layout);
  pipeline_ = device.own(createPipeline(device, target, program, layout_, next), vkDestroyPipeline);
}

void MeshPipeline::bind(VkCommandBuffer commands) const {
  const VkDeviceSize offset = 0;
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set_, 0,
                          nullptr);
  vkCmdBindVertexBuffers(commands, 0, 1, &vertices_, &offset);
  vkCmdBindIndexBuffer(commands, indices_, 0, VK_INDEX_TYPE_UINT32);
}

void MeshPipeline::draw(VkCommandBuffer commands, IndexRange range,
                        std::span<const std::byte> pushConstants, uint32_t instance) const {
  vkCmdPushConstants(commands, layout_, kStages, 0, uint32_t(pushConstants.size()),
                     pushConstants.data());
  vkCmdDrawIndexed(commands, range.count, 1, range.first, 0, instance);
}

}  // namespace underpass::examples
