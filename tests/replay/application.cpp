#include "tests/replay/application.h"

#include "tests/support/pipeline.h"

namespace underpass::test {
namespace {

Stack dumpingTo(const std::string& folder, Stack stack) {
  stack.settings["DUMP_DIR"] = folder;
  return stack;
}

}  // namespace

Application::Application(const std::string& dumpFolder, Stack stack)
    : instance_(dumpingTo(dumpFolder, std::move(stack))) {
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT blending{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT,
      .extendedDynamicState3ColorBlendEnable = VK_TRUE,
      .extendedDynamicState3ColorBlendEquation = VK_TRUE,
      .extendedDynamicState3ColorWriteMask = VK_TRUE};
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT vertexInput{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT,
      .pNext = &blending,
      .vertexInputDynamicState = VK_TRUE};
  VkPhysicalDeviceVulkan13Features core{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = &vertexInput,
      .pipelineCreationCacheControl = VK_TRUE,
      .dynamicRendering = VK_TRUE};
  const VkPhysicalDeviceFeatures2 features{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
      .pNext = &core,
      .features = {.tessellationShader = VK_TRUE, .shaderClipDistance = VK_TRUE}};
  UNDERPASS_CHECK(instance_.createDevice(nullptr, &features,
                                         {VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME,
                                          VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME},
                                         &device_));
}

Application::~Application() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  vkDestroyDevice(device_, nullptr);
}

VkPipelineShaderStageCreateInfo Application::stage(Stage stage, const std::string& glsl) {
  const Spirv code = compileGlsl(stage, "#version 450\n" + glsl);
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stageBit(stage),
          .module = create(vkCreateShaderModule, vkDestroyShaderModule,
                           {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                            .codeSize = code.size() * sizeof(uint32_t),
                            .pCode = code.data()}),
          .pName = "main"};
}

void Application::createPipelines(const std::vector<VkGraphicsPipelineCreateInfo>& infos) const {
  std::vector<VkPipeline> pipelines(infos.size());
  UNDERPASS_CHECK(vkCreateGraphicsPipelines(device_, {}, infos.size(), infos.data(), nullptr,
                                            pipelines.data()));
  for (VkPipeline pipeline : pipelines) vkDestroyPipeline(device_, pipeline, nullptr);
}

void Application::createPipeline(const VkComputePipelineCreateInfo& info) const {
  VkPipeline pipeline{};
  UNDERPASS_CHECK(vkCreateComputePipelines(device_, {}, 1, &info, nullptr, &pipeline));
  vkDestroyPipeline(device_, pipeline, nullptr);
}

}  // namespace underpass::test
