// Every lowering, by every other way that shaders can reach the driver.

#include <gtest/gtest.h>
#include <underpass/clip_planes.h>

#include <bit>
#include <cstring>
#include <filesystem>

#include "tests/layer/messages.h"
#include "tests/support/compare.h"
#include "tests/support/mesa.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"
#include "tests/support/shapes.h"
#include "tests/support/test_driver/spirv_scan.h"

namespace underpass::test {
namespace {

const Surface kCut{.planes = {kDiagonal, kKeepLeft}, .perspective = true};

class Routes : public testing::TestWithParam<Route> {
 protected:
  // Compares with the native picture from whole pipelines.
  static Picture expectLike(const Scene& spelledOut, Scene scene, Stack stack = {}) {
    stack.routes = true;
    scene.route = GetParam();
    Device device(stack);
    Picture picture = render(device, scene);
    expectSame(renderOn(native(), spelledOut), picture);
    for (const Message& message : device.instance().takeMessages()) {
      // With shader objects the polygon mode is always dynamic.
      EXPECT_TRUE(message.severity < VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT ||
                  (GetParam() >= Route::Objects &&
                   message.text.find("dynamic polygon mode") != std::string::npos))
          << message.text;
    }
    return picture;
  }
};

TEST_P(Routes, ClipAndCullInEveryStage) {
  Scene scene{.samples = VK_SAMPLE_COUNT_4_BIT};
  for (const int stages : {0, 3, 1, 2}) {
    scene.draws.push_back(drawWith(
        {.clip = 2, .tessellation = (stages & 1) != 0, .geometry = stages >= 2}, rectangle(kCut)));
  }
  scene.draws.push_back(drawWith({.clip = 0}, wedge({.color = kRed})));
  scene.draws.push_back(drawWith({.clip = 0, .cull = 2}, cullGrid(0, 2)));
  expectLike(scene, scene);
}

TEST_P(Routes, ClipWithoutAFragmentShader) {
  const Scene scene{.draws = {drawWith({.clip = 2, .fragment = ""}, rectangle(kCut))}};
  expectLike(scene, scene);
}

TEST_P(Routes, KeepSpecializationAndDynamicState) {
  Draw draw{
      .shaders = {vertexShader(R"(
                layout(constant_id = 0) const int which = 0;
                void main() { place(); gl_ClipDistance[0] = distanceIn(which); })"),
                  fragmentShader()},
      .vertices = rectangle(kCut),
      .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE}};
  draw.shaders[0].constants = {1};
  expectLike({.draws = {draw}}, {.draws = {draw}});
}

TEST_P(Routes, TakePlanesAndDrawParametersPerDraw) {
  const VkPipelineClipPlanesCreateInfoUNDERPASS dynamic{
      VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS, nullptr,
      VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS, 1};
  Draw draw{.shaders = {vertexShader("void main() { place(); outColor *= gl_BaseInstanceARB - 4; }",
                                     "#extension GL_ARB_shader_draw_parameters : require\n"),
                        fragmentShader()},
            .vertices = rectangle(kCut),
            .chain = &dynamic};
  draw.commands = [](Objects& objects, VkCommandBuffer commands) {
    const auto plane = std::bit_cast<VkClipPlaneUNDERPASS>(kDiagonal.inClipSpace());
    UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdSetClipPlanesUNDERPASS)(commands, 1, 1, &plane);
    vkCmdDraw(commands, 6, 1, 0, 5);
  };
  const Draw plain = drawWith({.clip = 0}, wedge({}));
  expectLike({.draws = {drawWith({}, rectangle(kCut)), plain}}, {.draws = {draw, plain}},
             {.hide = "draw_parameters", .planesExtension = true});
}

TEST_P(Routes, AreTreatedAndDumped) {
  const TemporaryFolder folder;
  const Draw painted = drawWith({.clip = 0, .geometry = true}, wedge({}));
  const Draw skipped = drawWith({.clip = 0, .tessellation = true}, wedge({}));
  const Draw plain = drawWith({.clip = 0}, rectangle({}));
  expectLike(
      {.draws = {drawWith({.clip = 0}, wedge({.color = {1, 0, 1, 1}})), plain}},
      {.draws = {painted, skipped, plain}},
      {.hide = "",
       .settings = {
           {"PAINT", "geometry"}, {"SKIP", "tessellation_control"}, {"DUMP_DIR", folder.path()}}});
  std::string all;
  for (const auto& file : std::filesystem::directory_iterator(folder.path() + "/pipelines")) {
    all += folder.read("pipelines" / file.path().filename());
  }
  EXPECT_NE(all.find("the setting paint chooses it"), std::string::npos);
  EXPECT_EQ(all.find("\"compiling\""), std::string::npos);
  const std::string replay = "VK_DRIVER_FILES='" LAVAPIPE_MANIFEST "' '" UNDERPASS_COMMAND
                             "' replay --all '" +
                             folder.path() + "' 2> '" + folder.path() + "/log'";
  EXPECT_EQ(std::system(replay.c_str()), 0) << folder.read("log");
  EXPECT_EQ(folder.read("log").find("skipping"), std::string::npos) << folder.read("log");
}

// The reference draws each view alone, as lavapipe 22.3 puts what it has clipped in the first one.
// Vulkan does not allow multiview with shader objects.
TEST(PipelineRoutes, ClipEachView) {
  const auto drawOf = [](const std::string& view) {
    return Draw{.shaders = {vertexShader("void main() { place(); gl_ClipDistance[0] = distanceIn(" +
                                             view + " / 2); }",
                                         "#extension GL_EXT_multiview : require\n"),
                            fragmentShader()},
                .vertices = rectangle(kCut)};
  };
  Picture expected = renderOn(native(), {.draws = {drawOf("0")}, .layers = 3});
  const Picture last = renderOn(native(), {.draws = {drawOf("2")}});
  std::ranges::copy(last.samples, expected.samples.end() - std::ssize(last.samples));
  expected.occlusion = 0;
  Device device({.routes = true});
  Scene scene{.draws = {drawOf("gl_ViewIndex")}, .layers = 3, .viewMask = 0b101};
  for (const Route route : {Route::Whole, Route::FastLinked, Route::NestedAndOptimized}) {
    scene.route = route;
    expectSame(expected, render(device, scene));
  }
}

// Debian 12's lavapipe has neither of these.
#if LAVAPIPE_IS_CURRENT()

// Each invocation writes a vertex of its own, with an index that is not constant.
Draw meshOf(const std::vector<Vertex>& vertices, const std::string& fragment) {
  std::ostringstream source;
  source.precision(9);
  source << "#extension GL_EXT_mesh_shader : require\nconst uint count = " << vertices.size()
         << ";\nconst vec4 data[] = vec4[](vec4(0)";
  for (const Vertex& vertex : vertices) {
    const Vec4 distances{vertex.distances[0], vertex.distances[1], vertex.distances[2], 0};
    for (const Vec4& v : {vertex.position, vertex.color, distances}) {
      source << ", vec4(" << v[0] << ", " << v[1] << ", " << v[2] << ", " << v[3] << ")";
    }
  }
  source << R"();
    layout(local_size_x = count) in;
    layout(triangles, max_vertices = count, max_primitives = count / 3) out;
    out gl_MeshPerVertexEXT { vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[1]; } gl_MeshVerticesEXT[];
    layout(location = 0) out vec4 color[];
    void main() {
      uint v = gl_LocalInvocationIndex;
      SetMeshOutputsEXT(count, count / 3);
      gl_MeshVerticesEXT[v].gl_Position = data[3 * v + 1];
      color[v] = data[3 * v + 2];
      for (int i = 0; i < 2; ++i) gl_MeshVerticesEXT[v].gl_ClipDistance[i] = data[3 * v + 3][i];
      gl_MeshVerticesEXT[v].gl_CullDistance[0] = data[3 * v + 3][2];
      if (v < count / 3) gl_PrimitiveTriangleIndicesEXT[v] = 3 * v + uvec3(0, 1, 2);
    })";
  Draw draw{.shaders = {glslShader(Stage::Mesh, source.str(), {.spirvMinor = 5}),
                        fragmentShader(fragment)},
            .vertices = vertices};
  draw.commands = [](Objects& objects, VkCommandBuffer commands) {
    UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdDrawMeshTasksEXT)(commands, 1, 1, 1);
  };
  return draw;
}

TEST_P(Routes, ClipAndCullMeshes) {
  const std::vector<Vertex> vertices = rectangle({.planes = kCut.planes}) + cullGrid(2, 1);
  const std::string reader =
      "in float gl_ClipDistance[2]; void main() { outColor = color + vec4(0, 0, "
      "gl_ClipDistance[1], 0); }";
  expectLike({.draws = {drawWith({.clip = 2, .cull = 1, .fragment = reader}, vertices)}},
             {.draws = {meshOf(vertices, reader)}});
}

TEST(Libraries, WithAMeshShaderIgnoreTheirVertexInput) {
  Device device({.validation = false, .routes = true});
  Objects objects(device);
  const Target target(objects);
  PipelineInfo pipeline(
      device, target,
      meshOf(rectangle({.planes = kCut.planes}), "void main() { outColor = color; }"));
  const VkGraphicsPipelineLibraryCreateInfoEXT parts{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
      VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
          VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
          VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT};
  pipeline.info.pNext = &parts;
  pipeline.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  std::memset(static_cast<void*>(&pipeline.info.pInputAssemblyState), 0xff, sizeof(void*));
  EXPECT_NE(objects.pipeline(pipeline.info), VK_NULL_HANDLE);
}

// Draws six vertices with each of the scene's two pipelines, which the GPU takes from a set.
void drawGenerated(Objects& objects, VkCommandBuffer commands, const Scene& scene) {
  VkDevice device = objects.device();
  const Target target(objects, scene);
  const VkPipelineCreateFlags2CreateInfo bindable{
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
      VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT};
  std::vector<VkPipeline> pipelines;
  for (Draw draw : scene.draws) {
    draw.chain = &bindable;
    pipelines.push_back(objects.pipeline(PipelineInfo(objects.owner(), target, draw).info));
  }
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[0]);
  const VkIndirectExecutionSetPipelineInfoEXT first{
      VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT, nullptr, pipelines[0], 2};
  VkIndirectExecutionSetEXT set =
      objects.create(UNDERPASS_DEVICE_COMMAND(device, vkCreateIndirectExecutionSetEXT),
                     UNDERPASS_DEVICE_COMMAND(device, vkDestroyIndirectExecutionSetEXT),
                     {.sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_CREATE_INFO_EXT,
                      .type = VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT,
                      .info = {.pPipelineInfo = &first}});
  const VkWriteIndirectExecutionSetPipelineEXT second{
      VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT, nullptr, 1, pipelines[1]};
  UNDERPASS_DEVICE_COMMAND(device, vkUpdateIndirectExecutionSetPipelineEXT)
  (device, set, 1, &second);

  const VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
  const VkIndirectCommandsExecutionSetTokenEXT choice{
      VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT, stages};
  constexpr auto kToken = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT;
  const VkIndirectCommandsLayoutTokenEXT tokens[] = {
      {kToken,
       nullptr,
       VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT,
       {.pExecutionSet = &choice}},
      {kToken, nullptr, VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT, {}, sizeof(uint32_t)}};
  VkIndirectCommandsLayoutEXT layout =
      objects.create(UNDERPASS_DEVICE_COMMAND(device, vkCreateIndirectCommandsLayoutEXT),
                     UNDERPASS_DEVICE_COMMAND(device, vkDestroyIndirectCommandsLayoutEXT),
                     {.sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
                      .shaderStages = stages,
                      .indirectStride = 5 * sizeof(uint32_t),
                      .tokenCount = 2,
                      .pTokens = tokens});
  const VkGeneratedCommandsMemoryRequirementsInfoEXT question{
      VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT, nullptr, set, layout, 2};
  VkMemoryRequirements2 needs{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
  UNDERPASS_DEVICE_COMMAND(device, vkGetGeneratedCommandsMemoryRequirementsEXT)
  (device, &question, &needs);
  constexpr VkFlags kAddressed = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  const Buffer sequences = objects.bufferOf<uint32_t>(
      {0, 6, 1, 0, 0, 1, 6, 1, 0, 0}, kAddressed | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  const Buffer scratch = objects.buffer(needs.memoryRequirements.size,
                                        kAddressed | VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT);
  const VkGeneratedCommandsInfoEXT info{.sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
                                        .shaderStages = stages,
                                        .indirectExecutionSet = set,
                                        .indirectCommandsLayout = layout,
                                        .indirectAddress = sequences.address,
                                        .indirectAddressSize = sequences.bytes.size(),
                                        .preprocessAddress = scratch.address,
                                        .preprocessSize = scratch.bytes.size(),
                                        .maxSequenceCount = 2};
  UNDERPASS_DEVICE_COMMAND(device, vkCmdExecuteGeneratedCommandsEXT)(commands, VK_FALSE, &info);
}

// One pipeline of the set clips and the other does not, yet they must stay alike.
TEST(GeneratedCommands, ChooseAmongLoweredPipelines) {
  const Scene plain{
      .draws = {drawWith({.clip = 0}, rectangle(kCut)), drawWith({.clip = 2}, rectangle(kCut))},
      .samples = VK_SAMPLE_COUNT_4_BIT};
  Scene generated{.draws = {plain.draws[0]}, .samples = plain.samples};
  generated.draws[0].commands = [&](Objects& objects, VkCommandBuffer commands) {
    drawGenerated(objects, commands, plain);
  };
  expectAsSpelledOut(plain, generated, {.routes = true});
  for (const ReceivedPipeline& pipeline : std::span(journal().pipelines).last(2)) {
    EXPECT_TRUE(accessesBuiltIn(codeOf(pipeline, Stage::Fragment), spv::ExecutionModelFragment,
                                "main", spv::BuiltInSampleMask));
  }
}

TEST(ShaderObjects, KeepTheFragmentTestBesideAPipelineThatIsClippedExactly) {
  const char* early = R"(
    layout(early_fragment_tests) in;
    void main() { outColor = color; atomicAdd(stores[pixel()], 1); })";
  const Draw exact = drawWith({.clip = 2, .fragment = early}, rectangle(kCut));
  const Draw tested = drawWith({.clip = 2}, rectangle(kCut));
  Scene scene{.draws = {tested, tested}, .route = Route::Objects};
  scene.draws[0].commands = [&](Objects& objects, VkCommandBuffer commands) {
    PipelineInfo described(objects.owner(), Target(objects), exact);
    const VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  nullptr,
                                                  0,
                                                  1,
                                                  &kColorFormat,
                                                  kDepthFormat};
    described.info.pNext = &rendering;
    described.info.renderPass = VK_NULL_HANDLE;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, objects.pipeline(described.info));
    vkCmdDraw(commands, exact.vertices.size(), 1, 0, 0);
  };
  Device device({.routes = true});
  const int before = journal().dispatches;
  const Picture picture = render(device, scene);
  EXPECT_GT(journal().dispatches, before + 1);  // One reads the picture.
  expectSame(renderOn(native(), {.draws = {exact, tested}}), picture);
  expectOneMessage(device.instance(), kWarning, {"not exact", "dynamic polygon mode"});
}

TEST(GeneratedCommands, AreRefusedWhereTheirStagesWouldChange) {
  Scene depthOnly{.draws = {drawWith({.fragment = ""}, rectangle(kCut))}};
  depthOnly.draws[0].commands = [&](Objects& objects, VkCommandBuffer commands) {
    drawGenerated(objects, commands, depthOnly);
  };
  Scene objects{.draws = {drawWith({}, rectangle(kCut))}, .route = Route::Objects};
  objects.draws[0].commands = [](Objects& owner, VkCommandBuffer commands) {
    const VkGeneratedCommandsInfoEXT info{VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT, nullptr,
                                          VK_SHADER_STAGE_VERTEX_BIT};
    UNDERPASS_DEVICE_COMMAND(owner.device(), vkCmdExecuteGeneratedCommandsEXT)
    (commands, VK_FALSE, &info);
  };
  for (const Scene& scene : {depthOnly, objects}) {
    Device device({.routes = true});
    EXPECT_ANY_THROW(render(device, scene));
    const std::vector<Message> messages = device.instance().takeMessages();
    ASSERT_FALSE(messages.empty());
    EXPECT_NE(messages.back().text.find("generated commands"), std::string::npos);
  }
}

TEST_P(Routes, ClipAtMovedSamples) {
  const VkSampleLocationEXT places[] = {
      {0.125f, 0.125f}, {0.875f, 0.25f}, {0.25f, 0.875f}, {0.75f, 0.75f}};
  const VkPipelineSampleLocationsStateCreateInfoEXT moved{
      VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT,
      nullptr,
      VK_TRUE,
      {VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT,
       nullptr,
       VK_SAMPLE_COUNT_4_BIT,
       {1, 1},
       4,
       places}};
  Draw draw = drawWith({.clip = 2}, rectangle(kCut));
  draw.edit = [&](VkGraphicsPipelineCreateInfo& info) {
    const_cast<VkPipelineMultisampleStateCreateInfo*>(info.pMultisampleState)->pNext = &moved;
  };
  Scene scene{.draws = {draw}, .samples = VK_SAMPLE_COUNT_4_BIT};
  // Validation wants a depth image that is made for moved samples.
  Stack stack = native();
  stack.routes = true;
  stack.validation = false;
  const Picture reference = renderOn(stack, scene);
  scene.route = GetParam();
  if (GetParam() >= Route::Objects) {
    scene.draws[0].commands = [&](Objects& objects, VkCommandBuffer commands) {
      UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdSetSampleLocationsEXT)
      (commands, &moved.sampleLocationsInfo);
      UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdSetSampleLocationsEnableEXT)
      (commands, VK_TRUE);
      vkCmdDraw(commands, 6, 1, 0, 0);
    };
  }
  Device device({.validation = false, .routes = true});
  expectSame(reference, render(device, scene));
}

constexpr Route kRoutes[] = {Route::Whole,   Route::FastLinked,    Route::NestedAndOptimized,
                             Route::Objects, Route::LinkedObjects, Route::ObjectBinaries};

#else

constexpr Route kRoutes[] = {Route::FastLinked, Route::NestedAndOptimized};

#endif

INSTANTIATE_TEST_SUITE_P(, Routes, testing::ValuesIn(kRoutes));

TEST(Libraries, ThatNeedNothingAreLinkedByTheDriver) {
  const Scene scene{.draws = {drawWith({.clip = 0}, rectangle({}))}};
  Scene linked = scene;
  linked.route = Route::FastLinked;
  const Picture picture = expectAsSpelledOut(scene, linked, {.routes = true});
  EXPECT_TRUE(picture.received[0].empty());
}

}  // namespace
}  // namespace underpass::test
