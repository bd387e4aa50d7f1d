// User clip planes from the settings and from the command, against shaders that write the
// distances.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

const Surface kTwoCuts{.planes = {kKeepLeft, kDiagonal}, .perspective = true};

Scene sceneOf(std::vector<Shader> shaders, const Surface& surface = kTwoCuts) {
  return {.draws = {{.shaders = std::move(shaders), .vertices = rectangle(surface)}}};
}

Scene withDistances(int count, const Surface& surface = kTwoCuts) {
  return {.draws = {drawWith({.clip = count}, rectangle(surface))}};
}

bool hasLocation(const Picture& picture, Stage stage, int location) {
  const std::string text = disassemble(codeOf(picture.received[0], stage));
  return text.find(" Location " + std::to_string(location) + "\n") != std::string::npos;
}

// The parameter is what the driver lacks.
class Planes : public testing::TestWithParam<const char*> {
 protected:
  static Stack cutting(const std::vector<Plane>& planes,
                       std::map<std::string, std::string> settings = {}) {
    settings["CLIP_PLANES"] = spelled(planes);
    return {.hide = GetParam(), .settings = settings};
  }
};

TEST_P(Planes, CutInTheLastStage) {
  const std::vector<Vertex> vertices = rectangle({.planes = octagon(), .perspective = true});
  for (const int stages : {0, 1, 2, 3}) {
    SCOPED_TRACE(stages);
    const Program plain{.clip = 0, .tessellation = (stages & 1) != 0, .geometry = stages >= 2};
    const Picture picture = expectAsSpelledOut(
        {.draws = {drawWith({.clip = 8}, vertices)}, .samples = VK_SAMPLE_COUNT_4_BIT},
        {.draws = {drawWith(plain, vertices)}, .samples = VK_SAMPLE_COUNT_4_BIT},
        cutting(octagon()));
    EXPECT_EQ(canDropSamples(picture.received[0]), *GetParam() != '\0');
  }
}

TEST_P(Planes, UseTheFinalPositionAtEveryExit) {
  const Shader shader = vertexShader(R"(
    void mirror() { gl_Position.x = -gl_Position.x; }
    void main() {
      place();
      mirror();
      if (position.y < 0) { mirror(); return; }
      for (int i = 0; i < 9; ++i) { mirror(); if (i == 2) return; }
    })");
  expectAsSpelledOut(withDistances(2), sceneOf({shader, fragmentShader()}),
                     cutting(kTwoCuts.planes));
}

TEST_P(Planes, ThatAreDisabledGiveZero) {
  const Shader reader = fragmentShader(R"(
    in float gl_ClipDistance[3];
    void main() { outColor = vec4(gl_ClipDistance[0], gl_ClipDistance[1], gl_ClipDistance[2], 1); })");
  const Shader spelledOut = vertexShader(R"(
    void main() { place(); gl_ClipDistance = float[](distanceIn(0), 0, distanceIn(1)); })",
                                         "out float gl_ClipDistance[3];");
  const Surface flat{.planes = kTwoCuts.planes};
  expectAsSpelledOut(
      sceneOf({spelledOut, reader}, flat),
      sceneOf({vertexShader("void main() { place(); }"), reader}, flat),
      cutting({kKeepLeft, -kKeepLeft, kDiagonal, -kDiagonal}, {{"CLIP_PLANES_MASK", "0b101"}}));
}

// Its first two coordinates are the distances, for the planes of kOnEye.
Shader withClipVertex() {
  return vertexShader(R"(
    layout(location = 9) out vec4 eye;
    void main() { place(); eye = vec4(distanceIn(0), distanceIn(1), 5, 1); })");
}
constexpr const char* kOnEye = "1,0,0,0,0,1,0,0";

TEST_P(Planes, ApplyToAClipVertexWhichIsDropped) {
  for (const char* vertex : {"9", "eye"}) {
    const Picture picture =
        expectAsSpelledOut(withDistances(2), sceneOf({withClipVertex(), fragmentShader()}),
                           {.hide = GetParam(),
                            .settings = {{"CLIP_PLANES", kOnEye}, {"CLIP_PLANES_VERTEX", vertex}}});
    EXPECT_FALSE(hasLocation(picture, Stage::Vertex, 9));
  }
}

TEST_P(Planes, KeepAClipVertexThatIsRead) {
  const Shader reader = fragmentShader(
      "layout(location = 9) in vec4 eye; void main() { outColor = color * eye.z / 5; }");
  const Picture picture = expectAsSpelledOut(
      withDistances(2), sceneOf({withClipVertex(), reader}),
      {.hide = GetParam(), .settings = {{"CLIP_PLANES", kOnEye}, {"CLIP_PLANES_VERTEX", "9"}}});
  EXPECT_TRUE(hasLocation(picture, Stage::Vertex, 9));
}

TEST_P(Planes, LeaveAShaderWithItsOwnDistancesAlone) {
  expectAsNative(withDistances(1), cutting({kDiagonal}));
}

TEST_P(Planes, AreAppendedOnRequest) {
  for (const int stages : {0, 1, 2}) {
    const Program own{.tessellation = stages == 1, .geometry = stages == 2};
    expectAsSpelledOut(withDistances(2), {.draws = {drawWith(own, rectangle(kTwoCuts))}},
                       cutting({kDiagonal}, {{"CLIP_PLANES_APPEND", "true"}}));
  }
}

TEST_P(Planes, GoTogetherWithTheShadersCullDistances) {
  for (const int count : {1, 2, 3}) {
    std::vector<Plane> planes = octagon();
    planes.resize(count);
    expectAsSpelledOut(withDistances(count, {.planes = planes}),
                       {.draws = {drawWith({.clip = 0, .cull = 5 - count}, rectangle({}))}},
                       cutting(planes));
  }
}

TEST_P(Planes, FitAGeometryShaderThatDeclaresAllThatItMay) {
  const Shader roomy = glslShader(Stage::Geometry, R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 128) out;
    layout(location = 0) in vec4 given[];
    layout(location = 0) out vec4 color;
    void main() {
      for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; color = given[i]; EmitVertex(); }
    })");
  expectAsSpelledOut(withDistances(2),
                     sceneOf({vertexShader("void main() { place(); }"), roomy, fragmentShader()}),
                     cutting(kTwoCuts.planes, {{"CLIP_PLANES_VERTEX", "Position"}}));
}

TEST_P(Planes, SpareWhatTheFilterExcludes) {
  const Draw cut = drawWith({.clip = 2}, rectangle(kTwoCuts));
  const Draw plain = drawWith({.clip = 0}, rectangle(kTwoCuts));
  const Draw overlay = drawWith({.clip = 0, .geometry = true}, rectangle({.color = kGreen}));
  const Picture picture =
      expectAsSpelledOut({.draws = {cut, overlay}}, {.draws = {plain, overlay}},
                         cutting(kTwoCuts.planes, {{"CLIP_PLANES_FILTER", "-geometry"}}));
  expectUntouched(overlay, picture.received[1]);
}

INSTANTIATE_TEST_SUITE_P(, Planes, testing::Values("", "clip_distance,cull_distance"));

TEST(PlanesOnSwiftShader, Cut) {
  expectAsSpelledOut(withDistances(2), withDistances(0),
                     {.driver = Driver::SwiftShader,
                      .hide = "",
                      .settings = {{"CLIP_PLANES", spelled(kTwoCuts.planes)}}});
}

TEST(PlanesOffline, MakeANativeArray) {
  Scene scene = withDistances(0);
  Shader& vertex = scene.draws[0].shaders[0];
  vertex = afterOpt(vertex, "--clip-planes " + spelled(kTwoCuts.planes));
  expectAsSpelledOut(withDistances(2), scene, native());
}

TEST(PlanesOffline, ArePackedAndTestedForADriverWithoutDistances) {
  std::vector<Plane> planes = octagon();
  Scene scene = withDistances(0);
  scene.samples = VK_SAMPLE_COUNT_4_BIT;
  std::vector<Shader>& shaders = scene.draws[0].shaders;
  // Validation counts built-ins too, so the default location is past a Raspberry Pi's limit.
  shaders[0] = afterOpt(
      shaders[0], "--lower pack_clip_distances --location 8 --clip-planes " + spelled(planes));
  shaders[1] =
      afterOpt(shaders[1], "--lower test_clip_distances --location 8 --clip-mask 0xBD --samples 4");

  planes[1] = planes[6] = clearCut(0, 0, 1);
  Scene spelledOut = withDistances(8, {.planes = planes, .perspective = true});
  spelledOut.samples = scene.samples;
  expectAsSpelledOut(spelledOut, scene, {.layer = false});
}

}  // namespace
}  // namespace underpass::test
