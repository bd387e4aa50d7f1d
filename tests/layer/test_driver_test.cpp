// The other tests prove nothing unless the test driver really hides features and objects to them.

#include <utility>

#include "tests/layer/messages.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"

namespace underpass::test {
namespace {

Stack bare(const char* hide) { return {.layer = false, .validation = false, .hide = hide}; }

void expectViolation(const char* part) {
  const std::vector<std::string> violations = std::exchange(journal().violations, {});
  ASSERT_EQ(violations.size(), 1u);
  EXPECT_PRED2(contains, violations[0], part);
}

TEST(TestDriver, HidesFeaturesAndLimits) {
  const Instance instance(
      bare("clip_distance,cull_distance,sample_rate_shading,demote,varyings_above_64"));
  EXPECT_FALSE(instance.features().shaderClipDistance);
  EXPECT_FALSE(instance.features().shaderCullDistance);
  EXPECT_FALSE(instance.features().sampleRateShading);
  EXPECT_FALSE(instance.offers(VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME));
  EXPECT_EQ(instance.limits().maxClipDistances, 0u);
  EXPECT_EQ(instance.limits().maxCullDistances, 0u);
  EXPECT_EQ(instance.limits().maxFragmentInputComponents, 64u);
}

TEST(TestDriver, HidesStages) {
  const Instance one(bare("geometry"));
  EXPECT_FALSE(one.features().geometryShader);
  EXPECT_TRUE(one.features().shaderTessellationAndGeometryPointSize);
  EXPECT_EQ(one.limits().maxGeometryOutputVertices, 0u);

  const Instance all(bare("geometry,tessellation,layer_output"));
  EXPECT_FALSE(all.features().tessellationShader);
  EXPECT_FALSE(all.features().shaderTessellationAndGeometryPointSize);
  EXPECT_FALSE(all.features().multiViewport);
  EXPECT_FALSE(all.offers(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME));
  EXPECT_EQ(all.limits().maxTessellationPatchSize, 0u);
}

Stack playing(const char* profile, const char* keep = "") {
  return {.layer = false, .hide = "", .play = profile, .keep = keep};
}

TEST(TestDriver, PlaysAProfile) {
  const Instance pi(playing("v3dv-pi5"));
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(pi.gpu(), &properties);
  EXPECT_EQ(VK_API_VERSION_MINOR(properties.apiVersion), 3u);
  EXPECT_TRUE(pi.features().geometryShader);
  EXPECT_FALSE(pi.features().tessellationShader);
  EXPECT_FALSE(pi.features().shaderInt64);
  EXPECT_TRUE(pi.offers(VK_EXT_MULTI_DRAW_EXTENSION_NAME));
  EXPECT_TRUE(pi.offers(VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME));
  EXPECT_FALSE(pi.offers(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME));
  EXPECT_FALSE(pi.offers(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME));
  EXPECT_EQ(pi.limits().maxPerStageDescriptorStorageBuffers, 8u);
  EXPECT_EQ(pi.limits().maxTessellationPatchSize, 0u);
  // The Pi has 16, and lavapipe fewer.
  EXPECT_EQ(pi.limits().maxBoundDescriptorSets, Instance(bare("")).limits().maxBoundDescriptorSets);
}

TEST(TestDriver, KeepsTwinsAlikeAndClearsTheFeaturesOfLackingExtensions) {
  VkPhysicalDeviceTransformFeedbackFeaturesEXT capture{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
  VkPhysicalDeviceShaderAtomicInt64Features twin{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, &capture};
  VkPhysicalDeviceVariablePointersFeatures pointers{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, &twin};
  VkPhysicalDeviceVulkan11Features core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                          &pointers};
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core11};
  for (const bool played : {false, true}) {
    vkGetPhysicalDeviceFeatures2(Instance(playing(played ? "v3dv-pi5" : "")).gpu(), &all);
    EXPECT_EQ(capture.transformFeedback, !played);
    EXPECT_EQ(twin.shaderBufferInt64Atomics, !played);
    EXPECT_EQ(core11.variablePointers, pointers.variablePointers);
    EXPECT_TRUE(pointers.variablePointersStorageBuffer);
  }
  EXPECT_FALSE(pointers.variablePointers);
}

TEST(TestDriver, PlaysCompressedFormats) {
  const auto has = [](const char* profile, VkFormat format) {
    const Instance instance(playing(profile));
    VkFormatProperties2 features{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2};
    vkGetPhysicalDeviceFormatProperties2(instance.gpu(), format, &features);
    VkImageFormatProperties image;
    const VkResult result = vkGetPhysicalDeviceImageFormatProperties(
        instance.gpu(), format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
        VK_IMAGE_USAGE_SAMPLED_BIT, 0, &image);
    EXPECT_EQ(features.formatProperties.optimalTilingFeatures != 0, result == VK_SUCCESS);
    return result == VK_SUCCESS;
  };
  EXPECT_TRUE(has("panvk-g610", VK_FORMAT_BC7_UNORM_BLOCK));
  EXPECT_FALSE(has("arm-g715-r54", VK_FORMAT_BC1_RGB_UNORM_BLOCK));
  EXPECT_TRUE(has("v3dv-pi5", VK_FORMAT_BC3_UNORM_BLOCK));
  EXPECT_FALSE(has("v3dv-pi5", VK_FORMAT_BC4_UNORM_BLOCK));
}

TEST(TestDriver, KeepsItemsNativeAndNothingElse) {
  const Instance mali(playing("panvk-g610", "clip_distance,geometry"));
  EXPECT_TRUE(mali.features().shaderClipDistance);
  EXPECT_TRUE(mali.features().geometryShader);
  EXPECT_TRUE(mali.features().shaderTessellationAndGeometryPointSize);
  EXPECT_GE(mali.limits().maxGeometryOutputVertices, 256u);
  EXPECT_FALSE(mali.features().shaderCullDistance);
  EXPECT_FALSE(mali.features().multiViewport);

  const Stack arm = playing("arm-g715-r54", "geometry,tessellation");
  EXPECT_TRUE(lacks(arm, "shaderTessellationAndGeometryPointSize"));
  EXPECT_TRUE(lacks(arm, "multiviewGeometryShader"));
}

TEST(TestDriver, RefusesUnknownNames) {
  EXPECT_THROW(Instance(playing("mali")), std::runtime_error);
  EXPECT_THROW(Instance(playing("v3dv-pi5", "all")), std::runtime_error);
  EXPECT_THROW(Instance(bare("geometry,all")), std::runtime_error);
}

TEST(TestDriver, ListsAnExtensionFromTheFuture) {
  EXPECT_TRUE(Instance(bare("future_extension")).offers("VK_EXT_from_the_future"));
  EXPECT_FALSE(Instance(bare("")).offers("VK_EXT_from_the_future"));
}

TEST(TestDriver, RunsOneWorkgroupOfAnEmptyDispatchOnAPi) {
  const auto groupsRun = [](const char* profile, uint32_t asked) {
    Device device({.layer = false, .hide = "", .play = profile});
    Objects objects(device);
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                               VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayout set = objects.create(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    VkPipelineLayout layout =
        objects.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                       {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set});
    const Buffer count = objects.buffer(4, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    const VkDescriptorPoolSize size{binding.descriptorType, 1};
    const VkDescriptorSetAllocateInfo allocation{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
        objects.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                       {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size}),
        1, &set};
    const VkDescriptorBufferInfo whole{count.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                               .descriptorCount = 1,
                               .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               .pBufferInfo = &whole};
    UNDERPASS_CHECK(vkAllocateDescriptorSets(device.handle(), &allocation, &write.dstSet));
    vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
    const Shader counter =
        glslShader(Stage::Compute,
                   "layout(binding = 0) buffer B { uint n; }; void main() { atomicAdd(n, 1); }");
    const Buffer groups = objects.bufferOf(std::vector<uint32_t>{7, asked, 1, 1},
                                           VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    VkCommandBuffer commands = objects.beginCommands();
    constexpr auto kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, kCompute, objects.computePipeline(counter.code, layout));
    vkCmdBindDescriptorSets(commands, kCompute, layout, 0, 1, &write.dstSet, 0, nullptr);
    vkCmdDispatchIndirect(commands, groups.handle, 4);
    UNDERPASS_CHECK(vkEndCommandBuffer(commands));
    objects.submit(commands);
    return static_cast<int>(count.bytes[0]);
  };
  EXPECT_EQ(groupsRun("v3dv-pi5", 0), 1);
  EXPECT_EQ(groupsRun("v3dv-pi5", 3), 3);
  EXPECT_EQ(groupsRun("panvk-g610", 0), 0);
}

TEST(TestDriver, RefusesAHiddenStage) {
  Device device(bare("geometry"));
  EXPECT_THROW(Renderer(device, {.draws = {drawWith({.geometry = true}, {})}}), std::runtime_error);
  expectViolation("uses Geometry");
}

TEST(TestDriver, RefusesAHiddenFeature) {
  const VkPhysicalDeviceFeatures features{.shaderCullDistance = VK_TRUE};
  VkDevice device{};
  EXPECT_NE(Instance(bare("cull_distance")).createDevice(&features, nullptr, {}, &device),
            VK_SUCCESS);
  expectViolation("shaderCullDistance");
}

TEST(TestDriver, RefusesAHiddenCapability) {
  Device device(bare("clip_distance"));
  EXPECT_THROW(Objects(device).module(drawWith({}, {}).shaders[0].code), std::runtime_error);
  expectViolation("uses ClipDistance");
}

TEST(TestDriver, RefusesAHiddenBuiltInWithoutItsCapability) {
  Draw draw = drawWith({}, {});
  std::string text = disassemble(draw.shaders[0].code);
  const std::string capability = "OpCapability ClipDistance";
  draw.shaders[0].code = assemble(text.erase(text.find(capability), capability.size()));
  Device device(bare("clip_distance"));
  EXPECT_THROW(Renderer(device, {.draws = {draw}}), std::runtime_error);
  expectViolation("uses shaderClipDistance");
}

}  // namespace
}  // namespace underpass::test
