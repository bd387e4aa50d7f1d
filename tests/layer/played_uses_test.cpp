// Lavapipe would carry out each of these calls, and no validation layer is there to object.

#include <gtest/gtest.h>

#include <utility>

#include "tests/layer/bench.h"
#include "tests/support/mesa.h"
#include "tests/support/programs.h"

namespace underpass::test {
namespace {

constexpr const char* kG610 = "panvk-g610";
constexpr const char* kG52 = "panvk-g52";
constexpr const char* kG57 = "arm-g57-r49";
constexpr const char* kPi = "v3dv-pi5";

Stack playing(const char* profile) {
  return {.layer = false, .validation = false, .hide = "", .stageFeatures = true, .play = profile};
}

// What was reported since the last look, without the commands and the details.
std::string used() {
  std::string names;
  for (const std::string& text : std::exchange(journal().violations, {})) {
    const size_t start = text.find(" uses ") + 6;
    names += (names.empty() ? "" : ", ") + text.substr(start, text.find(" (") - start);
  }
  return names;
}

struct PlayedBench : Bench {
  explicit PlayedBench(const char* profile) : Bench(playing(profile)) {}

  std::string pipeline(const Draw& draw) {
    create({describe(draw).info});
    return used();
  }

  std::string stages(const Shader& vertex, const Shader& fragment = fragmentShader()) {
    return pipeline({.shaders = {vertex, fragment}});
  }

  VkDescriptorSetLayout setLayout(const std::vector<VkDescriptorSetLayoutBinding>& bindings,
                                  VkFlags flags = 0, const void* chain = nullptr) {
    return objects.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                          {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, chain, flags,
                           static_cast<uint32_t>(bindings.size()), bindings.data()});
  }

  VkPipelineLayout layout(const std::vector<VkDescriptorSetLayout>& sets, uint32_t pushBytes = 4) {
    const VkPushConstantRange range{VK_SHADER_STAGE_VERTEX_BIT, 0, pushBytes};
    return objects.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                           static_cast<uint32_t>(sets.size()), sets.data(), 1, &range});
  }

  void queries(VkQueryType type) {
    objects.create(vkCreateQueryPool, vkDestroyQueryPool,
                   {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type, 1, 1});
  }
};

TEST(PlayedUses, FeaturesAndExtensionsOfADevice) {
  const Instance instance(playing(kG610));
  VkPhysicalDeviceVulkan12Features core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  core.shaderOutputViewportIndex = VK_TRUE;
  VkPhysicalDeviceMultiDrawFeaturesEXT multiDraw{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, &core, VK_TRUE};
  const VkPhysicalDeviceFeatures features{.fillModeNonSolid = VK_TRUE};
  VkDevice device{};
  EXPECT_NE(instance.createDevice(&features, &multiDraw, {}, &device), VK_SUCCESS);
  EXPECT_EQ(used(), "fillModeNonSolid, multiDraw, shaderOutputViewportIndex");
  // The loader may refuse this before the test driver can.
  EXPECT_NE(instance.createDevice(nullptr, nullptr, {"VK_EXT_transform_feedback"}, &device),
            VK_SUCCESS);
  used();
}

TEST(PlayedUses, CommandsOfALackingExtensionOrVersionAreNull) {
  const auto has = [](const char* profile, const char* command) {
    Stack stack = playing(profile);
    stack.apiVersion = VK_API_VERSION_1_4;
    return vkGetDeviceProcAddr(Device(stack).handle(), command) != nullptr;
  };
  EXPECT_TRUE(has(kG57, "vkCmdBeginTransformFeedbackEXT"));
  EXPECT_FALSE(has(kG610, "vkCmdBeginTransformFeedbackEXT"));
  EXPECT_EQ(has(kG610, "vkCmdPushDescriptorSet"), LAVAPIPE_IS_CURRENT());
  EXPECT_FALSE(has(kG57, "vkCmdPushDescriptorSet"));
  EXPECT_TRUE(has(kG57, "vkCmdPushDescriptorSetKHR"));
}

TEST(PlayedUses, SpirvCapabilitiesExtensionsAndVersions) {
  PlayedBench pi(kPi);
  const auto module = [](Objects& objects, const std::string& head, int minor = 0) {
    const Spirv code =
        assemble("OpCapability Shader\n" + head + "\nOpMemoryModel Logical GLSL450", minor);
    try {
      objects.module(code);
    } catch (const std::runtime_error&) {
      return "refused " + used();
    }
    return used();
  };
  EXPECT_EQ(module(pi.objects, "OpCapability Int16", 6), "");
  EXPECT_EQ(module(pi.objects, "OpCapability Int64"), "refused Int64");
  EXPECT_EQ(module(pi.objects, "OpCapability TransformFeedback"), "refused TransformFeedback");
  EXPECT_EQ(module(pi.objects, "OpExtension \"SPV_EXT_shader_stencil_export\""),
            "refused SPV_EXT_shader_stencil_export");
  Device old({.layer = false, .validation = false, .apiVersion = VK_API_VERSION_1_1});
  Objects objects(old);
  EXPECT_EQ(module(objects, "", 3), "");
  EXPECT_EQ(module(objects, "", 4), "more than the newest SPIR-V");
}

TEST(PlayedUses, StoresAndAtomicsBeforeTheRasterizer) {
  PlayedBench mali(kG610);
  const auto vertex = [](const std::string& body, int minor = 0) {
    return vertexShader(R"(
        layout(binding = 0) buffer B { uint n; };
        void callee() {)" + body +
                            "} void main() { place(); callee(); }",
                        "", {minor});
  };
  EXPECT_EQ(
      mali.stages(vertex("outColor.x = n;"), fragmentShader("void main() { stores[0] = 1; }")), "");
  EXPECT_EQ(mali.stages(vertex("n = 1;")), "vertexPipelineStoresAndAtomics");
  EXPECT_EQ(mali.stages(vertex("atomicAdd(n, 1);", 5)), "vertexPipelineStoresAndAtomics");
  EXPECT_EQ(PlayedBench(kPi).stages(vertex("n = 1;")), "");
}

TEST(PlayedUses, PolygonModesViewportsAndTopologies) {
  PlayedBench mali(kG610);
  const Draw plain = drawWith({.clip = 0}, {});
  EXPECT_EQ(mali.pipeline(plain), "");
  Draw draw = plain;
  draw.polygonMode = VK_POLYGON_MODE_LINE;
  EXPECT_EQ(mali.pipeline(draw), "fillModeNonSolid");
  draw = plain;
  draw.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
  EXPECT_EQ(mali.pipeline(draw), "geometryShader");

  const VkViewport viewports[2] = {{0, 0, 1, 1}, {0, 0, 1, 1}};
  const VkRect2D scissors[2]{};
  const VkPipelineViewportStateCreateInfo two{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 2, viewports, 2, scissors};
  draw = plain;
  draw.edit = [&](VkGraphicsPipelineCreateInfo& info) { info.pViewportState = &two; };
  EXPECT_EQ(mali.pipeline(draw), "multiViewport");

  VkCommandBuffer commands = mali.objects.beginCommands();
  vkCmdSetViewport(commands, 0, 1, viewports);
  EXPECT_EQ(used(), "");
  vkCmdSetViewport(commands, 1, 1, viewports);
  vkCmdSetScissorWithCount(commands, 2, scissors);
  UNDERPASS_DEVICE_COMMAND(mali.device.handle(), vkCmdSetPolygonModeEXT)
  (commands, VK_POLYGON_MODE_POINT);
  EXPECT_EQ(used(), "multiViewport, multiViewport, fillModeNonSolid");
}

TEST(PlayedUses, StateOfALackingExtension) {
  Draw draw = drawWith({.clip = 0}, {});
  draw.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT};
  EXPECT_EQ(PlayedBench(kPi).pipeline(draw), "VK_DYNAMIC_STATE_VERTEX_INPUT_EXT");
  const VkGraphicsPipelineLibraryCreateInfoEXT all{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, 0xf};
  draw.chain = &all;
  EXPECT_EQ(PlayedBench(kG57).pipeline(draw),
            "VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT");
}

TEST(PlayedUses, SeveralIndirectDrawsAndCounts) {
  PlayedBench mali(kG52);
  VkBuffer buffer = mali.objects.buffer(64, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
  VkCommandBuffer commands = mali.objects.beginCommands();
  vkCmdDrawIndirect(commands, buffer, 0, 1, 16);
  EXPECT_EQ(used(), "");
  vkCmdDrawIndexedIndirect(commands, buffer, 0, 2, 20);
  vkCmdDrawIndirectCount(commands, buffer, 0, buffer, 0, 1, 16);
  EXPECT_EQ(used(), "multiDrawIndirect, drawIndirectCount");
}

TEST(PlayedUses, TransformFeedbackAndStreams) {
  PlayedBench without(kG610);
  without.objects.buffer(4, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
  EXPECT_EQ(used(), "VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT");
  without.queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT);
  EXPECT_EQ(used(), "VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT");

  PlayedBench oneStream(kG57);
  VkQueryPool pool = oneStream.objects.create(vkCreateQueryPool, vkDestroyQueryPool,
                                              {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                               VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 2});
  const auto begin = UNDERPASS_DEVICE_COMMAND(oneStream.device.handle(), vkCmdBeginQueryIndexedEXT);
  begin(oneStream.objects.beginCommands(), pool, 0, 0, 0);
  EXPECT_EQ(used(), "");
  begin(oneStream.objects.beginCommands(), pool, 1, 0, 1);
  EXPECT_EQ(used(), "geometryStreams");
}

// DXVK makes these without asking, and must be able to go on.
TEST(PlayedUses, PipelineStatisticsAreReportedAndStillMade) {
  PlayedBench(kG610).queries(VK_QUERY_TYPE_PIPELINE_STATISTICS);
  EXPECT_EQ(std::exchange(journal().violations, {}),
            std::vector<std::string>{"vkCreateQueryPool uses pipelineStatisticsQuery"});
}

// Only recorded, as an older lavapipe cannot run them.
TEST(PlayedUses, NullDescriptors) {
  for (const char* profile : {kG610, kG52}) {
    PlayedBench bench(profile);
    VkDevice device = bench.device.handle();
    const std::string expected = profile == kG52 ? "nullDescriptor" : "";
    VkCommandBuffer commands = bench.objects.beginCommands();
    VkBuffer none{};
    const VkDeviceSize offset = 0;
    vkCmdBindVertexBuffers(commands, 0, 1, &none, &offset);
    EXPECT_EQ(used(), expected);

    constexpr auto kType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkPipelineLayout layout =
        bench.layout({bench.setLayout({{0, kType, 2, VK_SHADER_STAGE_VERTEX_BIT}},
                                      VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR)});
    const VkDescriptorBufferInfo buffers[] = {
        {bench.objects.buffer(16, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT).handle, 0, 16},
        {none, 0, VK_WHOLE_SIZE}};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .descriptorCount = 2,
                                     .descriptorType = kType,
                                     .pBufferInfo = buffers};
    UNDERPASS_DEVICE_COMMAND(device, vkCmdPushDescriptorSetKHR)
    (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &write);
    EXPECT_EQ(used(), expected);

    const VkDescriptorUpdateTemplateEntry entry{0, 0, 2, kType, 0, sizeof(buffers[0])};
    VkDescriptorUpdateTemplate pushes = bench.objects.create(
        vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
         .descriptorUpdateEntryCount = 1,
         .pDescriptorUpdateEntries = &entry,
         .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
         .pipelineLayout = layout});
    UNDERPASS_DEVICE_COMMAND(device, vkCmdPushDescriptorSetWithTemplateKHR)
    (commands, pushes, layout, 0, buffers);
    EXPECT_EQ(used(), expected);
  }
}

TEST(PlayedUses, FormatsAndSizesOfImages) {
  PlayedBench pi(kPi);
  const auto image = [&](VkFormat format, uint32_t width, uint32_t layers = 1) {
    pi.objects.create(vkCreateImage, vkDestroyImage,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                       .imageType = VK_IMAGE_TYPE_2D,
                       .format = format,
                       .extent = {width, 4, 1},
                       .mipLevels = 1,
                       .arrayLayers = layers,
                       .samples = VK_SAMPLE_COUNT_1_BIT,
                       .usage = VK_IMAGE_USAGE_SAMPLED_BIT});
    return used();
  };
  EXPECT_EQ(image(VK_FORMAT_BC3_UNORM_BLOCK, 7680), "");
  EXPECT_EQ(image(VK_FORMAT_BC5_UNORM_BLOCK, 4), "VK_FORMAT_BC5_UNORM_BLOCK");
  EXPECT_EQ(image(VK_FORMAT_R8_UNORM, 7681), "more than maxImageDimension2D");
  EXPECT_EQ(image(VK_FORMAT_R8_UNORM, 4, 2049), "more than maxImageArrayLayers");
}

TEST(PlayedUses, DescriptorsSetsAndPushConstants) {
  PlayedBench pi(kPi);
  const auto buffers = [&](uint32_t count, VkShaderStageFlags stages) {
    return pi.setLayout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count, stages}});
  };
  pi.layout({buffers(8, VK_SHADER_STAGE_VERTEX_BIT), buffers(8, VK_SHADER_STAGE_COMPUTE_BIT)});
  EXPECT_EQ(used(), "");
  pi.layout({buffers(1, VK_SHADER_STAGE_ALL), buffers(8, VK_SHADER_STAGE_COMPUTE_BIT)});
  EXPECT_EQ(used(), "more than maxPerStageDescriptorStorageBuffers");
  pi.layout({}, pi.device.instance().limits().maxPushConstantsSize + 4);
  EXPECT_EQ(used(), "more than maxPushConstantsSize");

  const VkDescriptorBindingFlags partly = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 1, &partly};
  pi.setLayout({{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1}}, 0, &flags);
  EXPECT_EQ(used(), "descriptorBindingPartiallyBound");

  PlayedBench mali(kG52);
  mali.layout(std::vector(4, mali.setLayout({})));
  EXPECT_EQ(used(), "");
  mali.layout(std::vector(5, mali.setLayout({})));
  EXPECT_EQ(used(), "more than maxBoundDescriptorSets");
  const uint32_t most = mali.device.instance().limits().maxDescriptorSetUniformBuffersDynamic;
  mali.layout({mali.setLayout(
      {{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, most + 1, VK_SHADER_STAGE_VERTEX_BIT}})});
  EXPECT_TRUE(used().ends_with("more than maxDescriptorSetUniformBuffersDynamic"));
}

TEST(PlayedUses, WorkgroupsAndSharedMemory) {
  PlayedBench pi(kPi);
  const auto compute = [&](const std::string& source, uint32_t constant, int minor = 0) {
    const VkSpecializationMapEntry entry{0, 0, sizeof(constant)};
    const VkSpecializationInfo specialization{1, &entry, entry.size, &constant};
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT,
                  pi.objects.module(glslShader(Stage::Compute, source, {minor}).code), "main",
                  &specialization},
        .layout = pi.target.layout};
    VkPipeline pipeline{};
    UNDERPASS_CHECK(vkCreateComputePipelines(pi.device.handle(), {}, 1, &info, nullptr, &pipeline));
    pi.objects.own(pipeline, vkDestroyPipeline);
    return used();
  };
  const std::string tooMany = "more than maxComputeWorkGroupInvocations";
  EXPECT_EQ(compute("layout(local_size_x = 257) in; void main() {}", 0), tooMany);
  for (const int minor : {0, 6}) {
    const char* specialized = "layout(local_size_x_id = 0, local_size_y = 16) in; void main() {}";
    EXPECT_EQ(compute(specialized, 16, minor), "");
    EXPECT_EQ(compute(specialized, 17, minor), tooMany);
  }
  const char* shared = R"(
    layout(constant_id = 0) const int count = 1;
    shared vec4 values[count];
    shared mat4 more;
    void main() { values[0] = more[0]; })";
  EXPECT_EQ(compute(shared, 2044), "");
  EXPECT_EQ(compute(shared, 2045), "more than maxComputeSharedMemorySize");
}

TEST(PlayedUses, VaryingsAndAttributes) {
  PlayedBench pi(kPi);
  const auto passing = [&](const std::string& location) {
    const std::string place = "layout(location = " + location + ") ";
    return pi.stages(
        vertexShader(place + "out mat2 last[2]; void main() { place(); last[1] = mat2(1); }"),
        fragmentShader(place + "in mat2 last[2]; void main() { outColor = vec4(last[1]); }"));
  };
  EXPECT_EQ(passing("12"), "");
  EXPECT_EQ(passing("13"),
            "more than maxVertexOutputComponents, more than maxFragmentInputComponents");

  const VkVertexInputBindingDescription binding{};
  const VkVertexInputAttributeDescription attribute{16, 0, VK_FORMAT_R32_SFLOAT};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      nullptr,
      0,
      1,
      &binding,
      1,
      &attribute};
  const Shader reader = glslShader(
      Stage::Vertex, "layout(location = 16) in vec4 p; void main() { gl_Position = p; }");
  EXPECT_EQ(pi.pipeline({.shaders = {reader},
                         .edit = [&](auto& info) { info.pVertexInputState = &input; }}),
            "more than maxVertexInputAttributes, more than maxVertexInputAttributes");
}

}  // namespace
}  // namespace underpass::test
