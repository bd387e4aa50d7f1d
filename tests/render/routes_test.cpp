// Every lowering, by every other way that shaders can reach the driver.

#include <gtest/gtest.h>
#include <underpass/clip_planes.h>

#include <bit>
#include <filesystem>

#include "tests/support/compare.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"
#include "tests/support/shapes.h"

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
}

// The headers and the driver are of one toolchain, and the older one has neither of these.
#ifdef VK_EXT_shader_object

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
