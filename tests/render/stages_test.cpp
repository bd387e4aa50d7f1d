// Distances written by each stage, handed between stages, and captured.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/mesa.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

// Every clip distance takes its own piece off a rectangle, and every cull distance has its own row
// of triangles.
Scene everyDistance(const Program& program, VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
  std::vector<Plane> planes = octagon();
  planes.resize(program.clip);
  return {.draws = {drawWith(program, rectangle({.planes = planes, .perspective = true}) +
                                          cullGrid(program.clip, program.cull))},
          .samples = samples};
}

struct NamedProgram {
  const char* name;
  Program program;
};

void PrintTo(const NamedProgram& named, std::ostream* out) { *out << named.name; }

class Stages : public testing::TestWithParam<NamedProgram> {};

TEST_P(Stages, ClipAndCull) { expectAsNative(everyDistance(GetParam().program)); }

TEST_P(Stages, ClipAndCullPerSample) {
  expectAsNative(everyDistance(GetParam().program, VK_SAMPLE_COUNT_4_BIT));
}

TEST_P(Stages, WithOnlyClipMissing) {
  expectAsNative(everyDistance(GetParam().program), {.hide = "clip_distance"});
}

TEST_P(Stages, WithOnlyCullMissing) {
  expectAsNative(everyDistance(GetParam().program), {.hide = "cull_distance"});
}

TEST_P(Stages, WithoutFragmentShader) {
  Program program = GetParam().program;
  program.fragment.clear();
  expectAsNative(everyDistance(program));
}

INSTANTIATE_TEST_SUITE_P(
    , Stages,
    testing::Values(
        NamedProgram{"Vertex", {.clip = 5, .cull = 3}},
        NamedProgram{"Evaluation", {.clip = 5, .cull = 3, .tessellation = true, .relay = false}},
        NamedProgram{"Geometry", {.clip = 5, .cull = 3, .geometry = true, .relay = false}},
        NamedProgram{"VertexToEvaluation", {.clip = 5, .cull = 3, .tessellation = true}},
        NamedProgram{"VertexToGeometry", {.clip = 5, .cull = 3, .geometry = true}},
        NamedProgram{"ThroughAll", {.clip = 5, .cull = 3, .tessellation = true, .geometry = true}}),
    testing::PrintToStringParamName());

struct Counts {
  int clip, cull;
};

void PrintTo(const Counts& counts, std::ostream* out) {
  *out << "Clip" << counts.clip << "Cull" << counts.cull;
}

class Packing : public testing::TestWithParam<Counts> {};

Picture referenceFor(const Program& program) {
  const Scene scene = everyDistance(program);
  return renderReference({.draws = {referenceDrawWith(program, scene.draws[0].vertices)}});
}

TEST_P(Packing, EveryDistanceCounts) {
  const Program program{.clip = GetParam().clip, .cull = GetParam().cull};
  expectSame(referenceFor(program), renderOn({}, everyDistance(program)));
}

TEST_P(Packing, FindsAHoleBelowTheLastLocation) {
  const auto [clip, cull] = GetParam();
  std::string writes;
  for (int i = 0; i < clip + cull; ++i) {
    writes += i < clip ? "gl_ClipDistance[" + std::to_string(i)
                       : "gl_CullDistance[" + std::to_string(i - clip);
    writes += "] = distanceIn(" + std::to_string(i) + ");\n";
  }
  const std::string block = "out gl_PerVertex { vec4 gl_Position;" +
                            (clip ? "float gl_ClipDistance[" + std::to_string(clip) + "];" : "") +
                            (cull ? "float gl_CullDistance[" + std::to_string(cull) + "];" : "") +
                            "};";
  const Picture reference = referenceFor({.clip = clip, .cull = cull});
  // Validation counts Position against the limit, which makes 14 the last location that it allows.
  for (const int location : {14, 15}) {
    const std::string define = "\n#define LAST " + std::to_string(location) + "\n";
    Scene scene = everyDistance({.clip = clip, .cull = cull});
    scene.draws[0].shaders = {vertexShader(R"(
        layout(location = 1) out mat2x4 first;
        layout(location = LAST) out vec4 last;
        void main() { place(); first = mat2x4(color, color) / 4; last = color / 2; )" +
                                               writes + "}",
                                           define + block),
                              fragmentShader(define + R"(
        layout(location = 1) in mat2x4 first;
        layout(location = LAST) in vec4 last;
        void main() { outColor = color / 2 + first[0] + first[1] + (2 * last - color); })")};
    expectSame(reference, renderOn({.validation = location == 14,
                                    .hide = "clip_distance,cull_distance,varyings_above_64"},
                                   scene));
  }
}

INSTANTIATE_TEST_SUITE_P(, Packing,
                         testing::Values(Counts{1, 0}, Counts{8, 0}, Counts{0, 1}, Counts{0, 8},
                                         Counts{4, 4}, Counts{4, 1}, Counts{3, 2}, Counts{5, 3}),
                         testing::PrintToStringParamName());

TEST(Relay, ReachesTheFragmentShader) {
  expectAsNative(
      everyDistance({.clip = 2, .cull = 2, .tessellation = true, .geometry = true, .fragment = R"(
        in float gl_ClipDistance[2];
        in float gl_CullDistance[2];
        void main() {
          outColor = color * vec4(gl_ClipDistance[0] / 4, gl_ClipDistance[1] / 4, 1, 1);
          outColor.b = (gl_CullDistance[0] + 2 * gl_CullDistance[1]) / 8;
        })"}));
}

// These keep glslang's default block, which has all four members.
Shader defaultBlockGeometry(const std::string& perVertex) {
  return glslShader(Stage::Geometry, R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 3) out;
    layout(location = 0) in vec4 color[];
    layout(location = 0) out vec4 outColor;
    void main() {
      for (int i = 0; i < 3; ++i) {
        gl_Position = gl_in[i].gl_Position;
        outColor = color[i];
        )" + perVertex + R"(
        EmitVertex();
      }
    })");
}

TEST(Relay, DefaultBlocksMatchWhenOnlyTheGeometryShaderWrites) {
  expectAsNative(
      {.draws = {
           {.shaders = {vertexShader("void main() { place(); outColor.b = distanceIn(0); }"),
                        defaultBlockGeometry("gl_ClipDistance[0] = color[i].b; outColor.b = 0;"),
                        fragmentShader()},
            .vertices = rectangle({.planes = {kDiagonal}})}}});
}

TEST(Relay, OnlyTheLastStageClips) {
  const Scene scene{
      .draws = {
          {.shaders = {vertexShader("void main() { place(); gl_ClipDistance[0] = distanceIn(0); }"),
                       defaultBlockGeometry("outColor.b = gl_in[i].gl_ClipDistance[0];"),
                       fragmentShader()},
           .vertices = rectangle({.planes = {kKeepLeft}})}}};
  const Picture picture = renderOn({}, scene);
  expectSame(renderOn(native(), scene), picture);
  EXPECT_LT(picture.at(50, 30).color[2], 0) << "drawn, with the negative distance as its colour";
  EXPECT_FALSE(canDropSamples(picture.received[0]));
}

TEST(Relay, ControlInvocationsReadEachOthersOutputs) {
  Scene scene = everyDistance({.clip = 2, .tessellation = true});
  scene.draws[0].shaders[1] = controlShader(2, R"(
    gl_out[ME].gl_ClipDistance = gl_in[(ME + 1) % 3].gl_ClipDistance;
    barrier();
    float mine[2] = gl_out[(ME + 2) % 3].gl_ClipDistance;
    barrier();
    gl_out[ME].gl_ClipDistance = mine;)");
  expectAsNative(scene);
}

TEST(Relay, EachEmitTakesItsOwnDistances) {
  Scene scene = everyDistance({.geometry = true});
  scene.draws[0].shaders[1] = glslShader(Stage::Geometry, R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 6) out;
    in gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[1]; } gl_in[];
    layout(location = 0) in vec4 color[];
    layout(location = 0) out vec4 outColor;
    void emit(int i, float distance, vec4 tint) {
      gl_Position = gl_in[i].gl_Position;
      gl_ClipDistance[0] = distance;
      outColor = color[i] * tint;
      EmitVertex();
    }
    void main() {
      for (int i = 0; i < 3; ++i) emit(i, gl_in[i].gl_ClipDistance[0], vec4(1, 0, 0, 1));
      EndPrimitive();
      for (int i = 0; i < 3; ++i) {
        emit(i, gl_in[i].gl_ClipDistance[0] - gl_in[i].gl_Position.w / 4, vec4(0, 1, 0, 1));
      }
    })");
  expectAsNative(scene);
}

// The position and colour are captured on either side of the distances, to show any overrun.
Scene capturing(bool rasterizerDiscard) {
  Draw draw{.shaders = {glslShader(Stage::Vertex, R"(
              layout(location = 0) in vec4 position;
              layout(location = 1) in vec4 color;
              layout(location = 2) in vec4 low;
              layout(location = 3) in vec4 high;
              layout(xfb_buffer = 0, xfb_stride = 56) out gl_PerVertex {
                layout(xfb_offset = 0) vec4 gl_Position;
                layout(xfb_offset = 16) float gl_ClipDistance[5];
                layout(xfb_offset = 36) float gl_CullDistance[1];
              };
              layout(location = 0, xfb_buffer = 0, xfb_offset = 40) out vec4 outColor;
              void main() {
                gl_Position = position;
                outColor = color;
                gl_ClipDistance = float[](low.x, low.y, low.z, low.w, high.x);
                gl_CullDistance = float[](high.y);
              })")},
            .vertices = everyDistance({.clip = 5, .cull = 1}).draws[0].vertices,
            .rasterizerDiscard = rasterizerDiscard};
  if (!rasterizerDiscard) draw.shaders.push_back(fragmentShader());
  return {.draws = {draw}, .capturedFloats = static_cast<uint32_t>(14 * draw.vertices.size())};
}

std::vector<float> expectedCapture(const Scene& scene) {
  std::vector<float> floats;
  for (const Vertex& vertex : scene.draws[0].vertices) {
    floats.insert(floats.end(), vertex.position.begin(), vertex.position.end());
    floats.insert(floats.end(), vertex.distances.begin(), vertex.distances.begin() + 6);
    floats.insert(floats.end(), vertex.color.begin(), vertex.color.end());
  }
  return floats;
}

class TransformFeedback : public testing::TestWithParam<const char*> {};

TEST_P(TransformFeedback, CapturesRawValuesOfClippedAndCulledPrimitives) {
  const Scene scene = capturing(false);
  Picture expected = renderReference(scene);
  expected.captured = expectedCapture(scene);
  expectSame(expected, renderOn({.hide = GetParam()}, scene));
}

TEST_P(TransformFeedback, CapturesWithoutRasterizing) {
  const Scene scene = capturing(true);
  const Picture picture = renderOn({.hide = GetParam()}, scene);
  EXPECT_EQ(picture.captured, expectedCapture(scene));
  EXPECT_EQ(picture.received[0].size(), 1u) << "no fragment shader is added";
}

INSTANTIATE_TEST_SUITE_P(, TransformFeedback,
                         testing::Values("clip_distance,cull_distance", "clip_distance",
                                         "cull_distance"));

TEST(Stacks, ForcedEmulation) {
  const Picture picture = expectAsNative(everyDistance({.clip = 5, .cull = 3}),
                                         {.hide = "", .emulate = "clip_distance,cull_distance"});
  EXPECT_TRUE(canDropSamples(picture.received[0]));
}

TEST(Stacks, CapableDriverGetsTheOriginalBytes) {
  const Scene scene = everyDistance({.clip = 5, .cull = 3, .tessellation = true, .geometry = true});
  expectUntouched(scene.draws[0], expectAsNative(scene, {.hide = ""}).received[0]);
}

TEST(Stacks, TheDistanceThatTheDriverHasIsLeftToIt) {
  const Scene clips = everyDistance({.clip = 3});
  expectUntouched(clips.draws[0], expectAsNative(clips, {.hide = "cull_distance"}).received[0]);
  const Scene culls = everyDistance({.clip = 0, .cull = 3});
  expectUntouched(culls.draws[0], expectAsNative(culls, {.hide = "clip_distance"}).received[0]);
}

TEST(Stacks, OlderApplications) {
  const Scene scene = everyDistance({.clip = 5, .cull = 3}, VK_SAMPLE_COUNT_4_BIT);
  for (const uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_1, VK_API_VERSION_1_2}) {
    SCOPED_TRACE(VK_API_VERSION_MINOR(version));
    expectAsNative(scene, {.apiVersion = version});
  }
}

#if LAVAPIPE_IS_CURRENT()
TEST(Stacks, InlineModules) {
  Scene scene = everyDistance({.clip = 5, .cull = 3, .geometry = true});
  scene.draws[0].inlineModules = true;
  expectAsNative(scene);
}
#endif

}  // namespace
}  // namespace underpass::test
