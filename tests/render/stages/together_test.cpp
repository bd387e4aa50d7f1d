// Emulated stages beside the layer's other work, and what the layer offers and reports.

#include <dlfcn.h>

#include <filesystem>
#include <utility>

#include "tests/layer/messages.h"
#include "tests/render/stages/studio.h"
#include "tests/support/compare.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

class Together : public StageTest {
 protected:
  static Stack forScenes(std::map<std::string, std::string> settings = {}) {
    Stack changed = stack();
    changed.stageFeatures = false;
    changed.settings = std::move(settings);
    return changed;
  }
};
UNDERPASS_ON_ALL(Together);

TEST_P(Together, ClipAndCullDistances) {
  const Program program{.clip = 2, .cull = 2, .geometry = true};
  // Cuts along the axes, which SwiftShader's coarser grid leaves where they are.
  const Plane keepTop = clearCut(0, -1, 41);
  expectAsNative({.draws = {drawWith(program, rectangle({.planes = {kKeepLeft, keepTop}})),
                            drawWith(program, cullGrid(2, 2))}},
                 forScenes());
}

TEST_P(Together, UserPlanes) {
  const std::vector<Vertex> vertices = rectangle({.planes = {kKeepLeft}});
  expectAsSpelledOut({.draws = {drawWith({}, vertices)}},
                     {.draws = {drawWith({.clip = 0, .geometry = true}, vertices)}},
                     forScenes({{"CLIP_PLANES", spelled({kKeepLeft})}}));
}

TEST_P(Together, DumpAndReplace) {
  const auto emitting = [](const std::string& color) {
    Draw draw{.shaders = {vertexShader("void main() { place(); }"), fragmentShader()},
              .vertices = rectangle({})};
    draw.shaders.insert(draw.shaders.begin() + 1, glslShader(Stage::Geometry, R"(
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      layout(location = 0) in vec4 colors[];
      layout(location = 0) out vec4 color;
      void main() {
        for (int i = 0; i < 3; ++i) {
          gl_Position = gl_in[i].gl_Position;
          color = )" + color + "; EmitVertex(); } }"));
    return Scene{.draws = {draw}};
  };
  const Scene original = emitting("colors[i]");
  const Scene edited = emitting("colors[i].bgra");
  const auto bytesOf = [](const Scene& scene) {
    const Spirv& code = scene.draws[0].shaders[1].code;
    return std::string(reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint32_t));
  };
  const TemporaryFolder dump, replacements;
  expectAsSpelledOut(original, original, forScenes({{"DUMP_DIR", dump.path()}}));
  int found = 0;
  for (const auto& file : std::filesystem::directory_iterator(dump.path() + "/shaders")) {
    const std::string name = file.path().filename();
    if (dump.read("shaders/" + name) != bytesOf(original)) continue;
    replacements.write(name, bytesOf(edited));
    ++found;
  }
  ASSERT_EQ(found, 1);
  expectAsSpelledOut(edited, original, forScenes({{"REPLACE_DIR", replacements.path()}}));
}

TEST_P(Together, OffersTheFeatureAndHidesWhatItCannotFollow) {
  const Instance instance(stack());
  VkPhysicalDeviceVulkan11Features core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core11};
  vkGetPhysicalDeviceFeatures2(instance.gpu(), &all);
  EXPECT_TRUE(all.features.geometryShader);
  EXPECT_TRUE(all.features.shaderTessellationAndGeometryPointSize);
  EXPECT_TRUE(core11.multiviewGeometryShader);
  EXPECT_TRUE(core11.multiviewTessellationShader);
  const VkPhysicalDeviceLimits limits = instance.limits();
  EXPECT_GE(limits.maxGeometryShaderInvocations, 32u);
  EXPECT_GE(limits.maxGeometryInputComponents, 64u);
  EXPECT_GE(limits.maxGeometryOutputComponents, 64u);
  EXPECT_GE(limits.maxGeometryOutputVertices, 256u);
  EXPECT_GE(limits.maxGeometryTotalOutputComponents, 1024u);
  for (const char* extension : {"VK_EXT_shader_object", "VK_EXT_descriptor_heap",
                                "VK_EXT_mesh_shader", "VK_EXT_device_generated_commands"}) {
    EXPECT_FALSE(instance.offers(extension)) << extension;
  }
}

TEST_P(Together, NotOfferedWhenDisabledOrWithoutDeviceAddresses) {
  EXPECT_FALSE(Instance(forScenes({{"DISABLE", "geometry_shader"}})).features().geometryShader);
  Stack poorer = stack();
  poorer.hide = "geometry,device_addresses";
  EXPECT_FALSE(Instance(poorer).features().geometryShader);
}

TEST_P(Together, ADeviceWithoutTheFeatureGetsTheDriversCommands) {
  Stack alone = stack();
  alone.settings["DISABLE"] = "draw_parameters";  // Which takes draws too.
  const Instance instance(alone);
  for (const bool enabled : {false, true}) {
    const VkPhysicalDeviceFeatures features{.geometryShader = enabled};
    VkDevice device{};
    UNDERPASS_CHECK(instance.createDevice(&features, nullptr, {}, &device));
    for (const char* name : {"vkCmdDraw", "vkCmdBeginRenderPass", "vkCmdBindVertexBuffers"}) {
      Dl_info owner{};
      ASSERT_TRUE(dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device, name)), &owner));
      EXPECT_EQ(contains(owner.dli_fname, "libVkLayer_underpass."), enabled) << name;
    }
    vkDestroyDevice(device, nullptr);
  }
}

TEST(ForcedGeometry, TakesThePlaceOfTheDriversOwn) {
  const Script script = [](Studio& s) {
    s.use({.geometry = ledger("points")});
    s.beginPass();
    s.band("the draw");
    s.draw(20);
    s.endPass();
  };
  Stack forced = stackOf(Platform::OwnTessellation);
  forced.hide = "";
  forced.emulate = "geometry_shader";
  expectSameOutcome(performNatively(script), perform(forced, script));
  EXPECT_TRUE(Instance(forced).features().pipelineStatisticsQuery);
}

// The parameter is whether a stage is emulated too.
class ExactClipping : public testing::TestWithParam<bool> {
 protected:
  static Stack stack() {
    Stack stack{.synchronizationValidation = true};
    if (GetParam()) stack.hide += ",geometry";
    return stack;
  }
};
INSTANTIATE_TEST_SUITE_P(, ExactClipping, testing::Bool(), testing::PrintToStringParamName());

TEST_P(ExactClipping, EarlyTestsWithSideEffects) {
  const char* fragment = R"(
    layout(early_fragment_tests) in;
    void main() { outColor = color; atomicAdd(stores[pixel()], 1); })";
  const Draw clipped = drawWith({.clip = 8, .fragment = fragment},
                                rectangle({.planes = octagon(), .perspective = true}));
  expectAsNative({.draws = {clipped}}, stack());
  expectAsNative(
      {.draws = {drawWith({.clip = 0, .cull = 2, .fragment = fragment}, cullGrid(0, 2))}}, stack());
}

TEST_P(ExactClipping, PolygonModes) {
  // A triangle remains, so no seam can show. Its corners are at the centres of pixels.
  const std::vector<Vertex> corner = {vertexAt(4.5f, 4.5f, {16}), vertexAt(36.5f, 4.5f, {-16}),
                                      vertexAt(4.5f, 36.5f, {-16})};
  for (const VkPolygonMode mode : {VK_POLYGON_MODE_LINE, VK_POLYGON_MODE_POINT}) {
    Draw spelledOut =
        drawWith({.clip = 0}, {corner[0], vertexAt(20.5f, 4.5f, {}), vertexAt(4.5f, 20.5f, {})});
    Draw draw = drawWith({}, corner);
    spelledOut.polygonMode = draw.polygonMode = mode;
    expectAsSpelledOut({.draws = {spelledOut}}, {.draws = {draw}}, stack());
  }
}

// Lavapipe's own wireframe loses the view, so the reference draws what remains of each by itself.
TEST_P(ExactClipping, APolygonModeInEachView) {
  const auto drawing = [](const std::string& side, const std::string& cut) {
    return [=](Studio& s) {
      s.beginPass();
      s.useAfresh({.vertex = R"(
                     #extension GL_EXT_multiview : require
                     layout(location = 0) out vec4 color;
                     void main() {
                       vec2 corner = vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);
                       gl_Position = at(1.5 + corner * ()" +
                             side + ")); color = vec4(1);" + cut + "}",
                   .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                   .attributes = {},
                   .polygonMode = VK_POLYGON_MODE_LINE});
      s.band("a cut wireframe");
      s.draw(3);
      s.endPass();
    };
  };
  Stack withViews = stack();
  withViews.stageFeatures = true;
  const Canvas canvas{.layers = 2, .viewMask = 3};
  const Script clipped =
      drawing("8", "gl_ClipDistance[0] = gl_VertexIndex == 0 ? 1 : -1 - 2 * gl_ViewIndex;");
  Outcome reference = performNatively(drawing("4", ""));
  std::ranges::copy(performNatively(drawing("2", "")).pixels, std::back_inserter(reference.pixels));
  expectSameOutcome(reference, perform(withViews, clipped, canvas));
}

TEST_P(ExactClipping, ADynamicPolygonMode) {
  const Script script = [](Studio& s) {
    s.use({.vertex = R"(
             layout(location = 0) out vec4 color;
             out float gl_ClipDistance[1];
             void main() {
               gl_Position = at(1.5 + 8 * vec2(gl_VertexIndex == 1, gl_VertexIndex == 2));
               gl_PointSize = 1;
               gl_ClipDistance[0] = gl_VertexIndex == 0 ? 1 : -1;
               color = vec4(1);
             })",
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
           .dynamic = {VK_DYNAMIC_STATE_POLYGON_MODE_EXT},
           .bindings = {},
           .attributes = {}});
    s.beginPass();
    for (const VkPolygonMode mode :
         {VK_POLYGON_MODE_LINE, VK_POLYGON_MODE_FILL, VK_POLYGON_MODE_POINT}) {
      s.band("polygon mode " + std::to_string(mode));
      UNDERPASS_EXT(s, vkCmdSetPolygonModeEXT)(s.commands, mode);
      s.draw(3);
    }
    s.endPass();
  };
  Stack withStates = stack();
  withStates.stageFeatures = true;
  expectSameOutcome(performNatively(script), perform(withStates, script));
}

}  // namespace
}  // namespace underpass::test
