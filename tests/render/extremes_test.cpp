// Geometry and values at which interpolation stops behaving.

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <regex>

#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

void expectNothingRemoved(const std::vector<Vertex>& vertices) {
  for (const std::string_view route : {"fixed samples", "dynamic samples", "sample shading"}) {
    SCOPED_TRACE(route);
    Scene scene{.draws = {drawWith({}, vertices)}, .samples = VK_SAMPLE_COUNT_4_BIT};
    scene.draws[0].sampleShading = route == "sample shading";
    if (route == "dynamic samples")
      scene.draws[0].dynamic = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};
    const uint64_t expected = renderOn(native(), scene).occlusion;
    EXPECT_GT(expected, 0u);
    EXPECT_EQ(renderOn({.shadingFeatures = true}, scene).occlusion, expected);
  }
}

// At the centre of a pixel that is only partly covered, 1/w can be negative.
TEST(PositiveDistances, KeepAFloorUpToItsHorizon) {
  const auto near = [](float x) { return vertexAt(x, 60, {1}); };
  const auto far = [](float x) { return vertexAt(x, 20.55f, {1}, kOrange, 0.5f, 4096); };
  expectNothingRemoved({near(4), near(60), far(4), far(4), near(60), far(60)});
}

TEST(PositiveDistances, KeepThinTrianglesInPerspective) {
  std::vector<Vertex> vertices;
  for (int i = 0; i < 200; ++i) {
    const float x = 4 + i % 7 * 5.3f;
    const float y = 4 + i * 0.27f;
    const float rise = i % 5 * 0.6f;
    vertices.push_back(vertexAt(x, y, {0.25f}));
    vertices.push_back(vertexAt(x + 12, y + rise, {1}));
    vertices.push_back(vertexAt(x + 6, y + rise / 2 + 0.25f, {0.5f}, kOrange, 0.5f, 2 + i % 19));
  }
  expectNothingRemoved(vertices);
}

TEST(HugeDistances, KeepTheirSignWhenTheFragmentShaderReadsThem) {
  using Limits = std::numeric_limits<float>;
  const Program program{.fragment = R"(
    in float gl_ClipDistance[1];
    void main() { outColor = color + (gl_ClipDistance[0] == 7 ? 1 : 0); })"};
  for (const float distance :
       {Limits::max(), Limits::infinity(), -Limits::max(), -Limits::infinity()}) {
    std::vector<Vertex> vertices = rectangle({});
    for (Vertex& vertex : vertices) {
      vertex.distances[0] = distance;
      for (float& coordinate : vertex.position) coordinate /= 4;
    }
    EXPECT_EQ(renderOn({}, {.draws = {drawWith(program, vertices)}}).occlusion,
              distance > 0 ? 56u * 56 : 0)
        << distance;
  }
}

TEST(DynamicSampleCount, CutsLinesAtOneSample) {
  Draw draw = drawWith({.primitive = Primitive::Line},
                       {vertexAt(4, 6.5f, {28}), vertexAt(60, 6.5f, {-28})});
  draw.dynamic = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};
  expectAsNative({.draws = {draw}});
}

// Lavapipe would read before its table of positions, which crashes only now and then.
TEST(DynamicSampleCount, NeverNamesANegativeSample) {
  Draw draw = drawWith({}, rectangle({.planes = {kDiagonal}}));
  draw.dynamic = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};
  const Picture picture = expectAsNative({.draws = {draw}, .samples = VK_SAMPLE_COUNT_4_BIT});
  const std::string text = disassemble(codeOf(picture.received[0], Stage::Fragment));
  const std::regex clamped(R"((%\d+) = OpExtInst \S+ \S+ SMax \S+ %int_0\n)");
  std::smatch sample;
  ASSERT_TRUE(std::regex_search(text, sample, clamped));
  EXPECT_TRUE(
      std::regex_search(text, std::regex(R"(InterpolateAtSample \S+ )" + sample.str(1) + "\n")));
}

TEST(SampleShading, DoesNotMoveTheCutOfALine) {
  for (const float shift : {0.0625f, 0.3125f, 0.5625f, 0.8125f}) {
    Scene scene{
        .draws = {drawWith({.primitive = Primitive::Line},
                           {vertexAt(4, 6.5f, {28 + shift}), vertexAt(60, 6.5f, {shift - 28})})},
        .samples = VK_SAMPLE_COUNT_4_BIT};
    const uint64_t unshaded = renderOn({.shadingFeatures = true}, scene).occlusion;
    scene.draws[0].sampleShading = true;
    EXPECT_EQ(renderOn({.shadingFeatures = true}, scene).occlusion, unshaded) << shift;
  }
}

}  // namespace
}  // namespace underpass::test
