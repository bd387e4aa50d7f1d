// Patch vertices and counted emits, against shaders that spell the result out.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

// Draws each patch's first three vertices, with `control` in red and `evaluation` in green.
Draw patches(uint32_t controlPoints, const std::string& control, const std::string& evaluation) {
  std::vector<Vertex> vertices = wedge({});
  vertices.resize(controlPoints, vertices[0]);
  return {.shaders = {vertexShader("void main() { place(); }"), glslShader(Stage::TessControl, R"(
    layout(vertices = 4) out;
    layout(location = 0) in vec4 color[];
    layout(location = 0) out vec4 shown[];
    void main() {
      gl_out[gl_InvocationID].gl_Position = gl_in[min(gl_InvocationID, 2)].gl_Position;
      shown[gl_InvocationID] = color[0] * ()" + control + R"();
      gl_TessLevelOuter = float[](1, 1, 1, 1);
      gl_TessLevelInner = float[](1, 1);
    })"),
                      glslShader(Stage::TessEval, R"(
    layout(triangles) in;
    layout(location = 0) in vec4 shown[];
    layout(location = 0) out vec4 color;
    void main() {
      gl_Position = gl_in[gl_TessCoord.x > 0.5 ? 0 : gl_TessCoord.y > 0.5 ? 1 : 2].gl_Position;
      color = vec4(shown[0].r, )" + evaluation + ", 0, 1); }"),
                      fragmentShader()},
          .vertices = vertices,
          .controlPoints = controlPoints};
}

Draw readingPatches(uint32_t controlPoints) {
  return patches(controlPoints, "gl_PatchVerticesIn", "gl_PatchVerticesIn");
}

bool mentions(const Picture& picture, Stage stage, const std::string& text) {
  return disassemble(codeOf(picture.received[0], stage)).find(text) != std::string::npos;
}

Stack lowering(const std::string& name) { return {.hide = "", .settings = {{"LOWER", name}}}; }

void expectNoBuiltIn(const Picture& picture) {
  EXPECT_FALSE(mentions(picture, Stage::TessControl, "BuiltIn PatchVertices"));
  EXPECT_FALSE(mentions(picture, Stage::TessEval, "BuiltIn PatchVertices"));
}

TEST(PatchVertices, AreTheControlPointsAndThenTheOutputSize) {
  const Scene spelledOut{.draws = {patches(3, "3", "4")}};
  Scene scene{.draws = {readingPatches(3)}};
  expectNoBuiltIn(expectAsSpelledOut(spelledOut, scene, lowering("patch_vertices")));

  std::vector<Shader>& shaders = scene.draws[0].shaders;
  shaders[1] = afterOpt(shaders[1], "--lower patch_vertices --patch-vertices 3");
  shaders[2] = afterOpt(shaders[2], "--lower patch_vertices --patch-vertices 4");
  expectNoBuiltIn(expectAsSpelledOut(spelledOut, scene, native()));
}

TEST(PatchVertices, FollowDynamicControlPoints) {
  Draw draw = readingPatches(4);
  draw.dynamic = {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT};
  draw.commands = [](Objects& objects, VkCommandBuffer commands) {
    for (const uint32_t count : {3, 4}) {
      UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdSetPatchControlPointsEXT)(commands, count);
      vkCmdDraw(commands, count, 1, 0, 0);
    }
  };
  expectNoBuiltIn(expectAsSpelledOut({.draws = {patches(3, "3", "4"), patches(4, "4", "4")}},
                                     {.draws = {draw}}, lowering("patch_vertices")));
}

// Emits a row of `count` points.
Draw emitting(int maximum, const std::string& count) {
  return {.shaders = {vertexShader("void main() { place(); }"),
                      glslShader(Stage::Geometry, "layout(points, max_vertices = " +
                                                      std::to_string(maximum) + R"() out;
    layout(points) in;
    layout(constant_id = 0) const int count = 2;
    layout(location = 0) in vec4 given[];
    layout(location = 0) out vec4 color;
    void emit(int i) {
      gl_Position = gl_in[0].gl_Position + vec4(i / 8.0, 0, 0, 0);
      gl_PointSize = 1;
      color = given[0];
      EmitVertex();
    }
    void main() { for (int i = 0; i < )" + count + "; ++i) emit(i); }"),
                      fragmentShader()},
          .vertices = {vertexAt(4.5f, 4.5f, {})},
          .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
}

TEST(CountedEmits, IgnoreThoseBeyondTheMaximum) {
  const Scene scene{.draws = {emitting(5, "int(given[0].a * 9)")}};
  const Picture picture =
      expectAsSpelledOut({.draws = {emitting(5, "5")}}, scene, lowering("gs_counters"));
  // Lavapipe ignores them by itself, so the limit has to show on a shader with room for all.
  Scene roomy = scene;
  Shader& shader = roomy.draws[0].shaders[1];
  std::string text = disassemble(codeOf(picture.received[0], Stage::Geometry));
  shader.code = assemble(text.replace(text.find("OutputVertices 5"), 16, "OutputVertices 9"));
  EXPECT_EQ(renderOn(native(), roomy).occlusion, 5u);
}

TEST(CountedEmits, TightenTheMaximumToTheSpecializedCount) {
  Scene scene{.draws = {emitting(64, "count")}};
  scene.draws[0].shaders[1].constants = {7};
  const Picture picture =
      expectAsSpelledOut({.draws = {emitting(7, "7")}}, scene, lowering("gs_counters"));
  EXPECT_TRUE(mentions(picture, Stage::Geometry, "OutputVertices 7\n"));
}

}  // namespace
}  // namespace underpass::test
