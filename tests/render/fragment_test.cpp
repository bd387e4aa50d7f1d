// What the fragment shader and the tests after it see at a cut.

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

constexpr VkSampleCountFlagBits kOneSample = VK_SAMPLE_COUNT_1_BIT;
constexpr VkSampleCountFlagBits kFourSamples = VK_SAMPLE_COUNT_4_BIT;

Scene diagonalCut(const std::string& fragment, VkSampleCountFlagBits samples) {
  return {.draws = {drawWith({.fragment = fragment},
                             rectangle({.planes = {kDiagonal}, .perspective = true}))},
          .samples = samples};
}

// For shaders that can tell how often a pixel is shaded, and for which of its samples. The cut
// runs between the samples of a column, and through the middle of a quad of pixels.
Scene seamlessCut(const std::string& fragment, VkSampleCountFlagBits samples) {
  return {.draws = {drawWith({.fragment = fragment}, wedge({.planes = {{-1, 0, 32.75f}}}))},
          .samples = samples};
}

// Makes the colour a texture coordinate that steps four texels a pixel.
Scene withCoordinates(Scene scene) {
  for (Vertex& vertex : scene.draws[0].vertices) {
    const float w = vertex.position[3];
    for (float& coordinate : vertex.position) coordinate /= w;
    for (float& distance : vertex.distances) distance /= w;
    vertex.color = {2 * vertex.position[0], 2 * vertex.position[1], 0, 1};
  }
  return scene;
}

struct Case {
  const char* name;
  Stack stack;
  VkSampleCountFlagBits samples;
  bool dynamicSamples = false;
};

void PrintTo(const Case& tested, std::ostream* out) { *out << tested.name; }

// Each of the layer's routes, which it picks by what the driver offers.
class Route : public testing::TestWithParam<Case> {
 protected:
  static VkSampleCountFlagBits samples() { return GetParam().samples; }
  static Picture expect(Scene scene) {
    for (Draw& draw : scene.draws) {
      if (GetParam().dynamicSamples) draw.dynamic = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};
    }
    return expectAsNative(scene, GetParam().stack);
  }
};

TEST_P(Route, CutsInPerspective) {
  const Picture picture = expect(diagonalCut(Program{}.fragment, samples()));
  // The cut leaves this pixel's centre and half of its samples.
  for (uint32_t sample = 0; sample < samples(); ++sample) {
    EXPECT_EQ(picture.at(32, 29, sample).drawn(), sample != 1 && sample != 3) << sample;
  }
}

TEST_P(Route, CullsWholePrimitives) {
  expect({.draws = {drawWith({.clip = 0, .cull = 2}, cullGrid(0, 2))}, .samples = samples()});
}

TEST_P(Route, KeepsDerivativesAndTextureLevels) {
  const Picture picture = expect(withCoordinates(diagonalCut(R"(
    void main() { outColor = vec4(texture(levels, color.xy).r, dFdx(color.x), dFdy(color.y), 1); })",
                                                             samples())));
  EXPECT_EQ(picture.at(32, 29).color[0], 2) << "the level at the cut";
}

TEST_P(Route, ClippedFragmentsHaveNoSideEffects) {
  const Picture picture = expect(seamlessCut(R"(
    void count() { atomicAdd(stores[pixel()], 1); }
    void main() { outColor = color; count(); stores[pixel() + 32 * 64] = 7; })",
                                             samples()));
  EXPECT_EQ(picture.storage[30 * kSize + 32], 1u);
  EXPECT_EQ(picture.storage[30 * kSize + 33], 0u);
}

TEST_P(Route, KeepsDerivativesBesideSideEffects) {
  expect(withCoordinates(seamlessCut(R"(
    void main() {
      uint before = atomicAdd(stores[pixel()], 1);
      outColor = vec4(texture(levels, color.xy).r, fwidth(color.x), before, 1);
      stores[pixel() + 32 * 64] = uint(outColor.r);
    })",
                                     samples())));
}

TEST_P(Route, CulledPrimitivesHaveNoSideEffects) {
  expect({.draws = {drawWith({.clip = 0, .cull = 1, .fragment = R"(
            void main() { outColor = color; atomicAdd(stores[pixel()], 1); })"},
                             cullGrid(0, 1))},
          .samples = samples()});
}

TEST_P(Route, ClippedNeighboursAreHelpers) {
  // At one sample the cut keeps column 32 and takes column 33, of the same quad.
  const Picture picture = expect(seamlessCut(R"(
    void main() {
      float helper = float(gl_HelperInvocation);
      outColor = vec4(helper, abs(dFdxFine(helper)), color.b, 1);
    })",
                                             samples()));
  EXPECT_EQ(picture.at(32, 28).color[1], 1);
  EXPECT_EQ(picture.at(30, 28).color[1], 0);
}

TEST_P(Route, KeepsTheShadersOwnDiscard) {
  expect(diagonalCut(R"(
    void main() { if (pixel() % 3 == 0) discard; outColor = color; })",
                     samples()));
}

TEST_P(Route, MergesTheShadersOwnSampleMask) {
  expect(diagonalCut(R"(
    void main() {
      outColor = color;
      gl_SampleMask[0] = 0xd;
      if (pixel() % 3 == 0) return;
      gl_SampleMask[0] = pixel();
    })",
                     samples()));
}

TEST_P(Route, ShaderReadsTheClippedSampleMask) {
  expect(seamlessCut("void main() { outColor = vec4(gl_SampleMaskIn[0], color.gba); }", samples()));
}

TEST_P(Route, ShaderWritesDepth) {
  expect(diagonalCut("void main() { outColor = color; gl_FragDepth = gl_FragCoord.y / 128; }",
                     samples()));
}

TEST_P(Route, DepthOnlyPass) {
  Scene scene = diagonalCut("", samples());
  scene.colorAttachment = false;
  expect(scene);
}

TEST_P(Route, EarlyTestsLeaveNoDepthWhereClipped) {
  Scene scene = diagonalCut(R"(
    layout(early_fragment_tests) in;
    void main() { outColor = color; })",
                            samples());
  scene.draws.push_back(drawWith({.clip = 0}, rectangle({.color = kGreen, .depth = 0.75f})));
  for (Draw& draw : scene.draws) draw.depthCompare = VK_COMPARE_OP_LESS;
  // The farther rectangle fills in exactly what is clipped, so the count cannot tell.
  const Picture picture = renderOn(GetParam().stack, scene);
  expectSame(renderOn(native(), scene), picture);
  EXPECT_EQ(picture.at(10, 10).depth, 0.5f);
  EXPECT_EQ(picture.at(50, 50).depth, 0.75f);
}

TEST_P(Route, OppositeCutsCoverEachSampleOnce) {
  // These pass exactly through samples.
  const float x = samples() == 1 ? 32.5f : 32.375f;
  const float y = samples() == 1 ? 20.5f : 20.125f;
  for (const Plane& plane : {Plane{1, 0, -x}, Plane{0, 1, -y}, Plane{1, -1, y - x}}) {
    const Scene scene{.draws = {drawWith({}, rectangle({.planes = {plane}, .color = kRed}) +
                                                 rectangle({.planes = {-plane}, .color = kGreen}))},
                      .samples = samples()};
    const Picture picture = renderOn(GetParam().stack, scene);
    const auto count = [&](auto predicate) {
      return std::ranges::count_if(picture.samples, predicate);
    };
    EXPECT_EQ(count([](const Sample& sample) { return sample.color[3] > 1.5f; }), 0);
    EXPECT_EQ(count([](const Sample& sample) { return sample.drawn(); }), 56 * 56 * samples());
    EXPECT_GT(count([](const Sample& sample) { return sample.color[0] > 0; }), 0);
    EXPECT_GT(count([](const Sample& sample) { return sample.color[1] > 0; }), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Route,
    testing::Values(
        Case{"OneSample", {}, kOneSample}, Case{"FourSamples", {}, kFourSamples},
        Case{"OneSampleNoDemote", {.hide = "clip_distance,cull_distance,demote"}, kOneSample},
        Case{"FourSamplesNoDemote", {.hide = "clip_distance,cull_distance,demote"}, kFourSamples},
        Case{"DynamicSamples", {}, kFourSamples, true},
        Case{"DynamicSamplesNoDemote",
             {.hide = "clip_distance,cull_distance,demote"},
             kFourSamples,
             true},
        Case{"FourSamplesNeither",
             {.hide = "clip_distance,cull_distance,sample_rate_shading,demote"},
             kFourSamples}),
    testing::PrintToStringParamName());

TEST(SampleShading, TurnedOnByThePipeline) {
  Scene scene =
      diagonalCut("void main() { outColor = color; atomicAdd(stores[pixel()], 1); }", kFourSamples);
  scene.draws[0].sampleShading = true;
  EXPECT_EQ(expectAsNative(scene, {.shadingFeatures = true}).storage[10 * kSize + 10], 4u);
}

TEST(SampleShading, TurnedOnByTheShader) {
  expectAsNative(
      diagonalCut("void main() { outColor = vec4(gl_SampleID, color.gba); }", kFourSamples),
      {.shadingFeatures = true});
}

TEST(FragmentReads, BothArraysByDynamicIndex) {
  const Program program{.clip = 2, .cull = 2, .fragment = R"(
    in float gl_ClipDistance[2];
    in float gl_CullDistance[2];
    void main() {
      outColor = vec4(gl_ClipDistance[pixel() / 2 % 2] / 4, gl_CullDistance[pixel() % 2] / 4, color.ba);
    })"};
  const std::vector<Plane> planes = {kDiagonal, kKeepLeft};
  const Scene scene{.draws = {drawWith(program, rectangle({.planes = planes}) + cullGrid(2, 2))}};
  for (const char* hide : {"clip_distance,cull_distance", "clip_distance", "cull_distance"}) {
    SCOPED_TRACE(hide);
    expectAsNative(scene, {.hide = hide});
  }
}

TEST(FragmentReads, InterpolationFunctions) {
  const Program program{.fragment = R"(
    in float gl_ClipDistance[1];
    void main() {
      outColor = vec4(interpolateAtSample(gl_ClipDistance[0], 1),
                      interpolateAtOffset(gl_ClipDistance[0], vec2(0.25, -0.25)), color.b, 1);
    })"};
  expectAsNative(
      {.draws = {drawWith(program, wedge({.planes = {kKeepLeft}}))}, .samples = kFourSamples},
      {.shadingFeatures = true});
}

TEST(FragmentShader, DemotesAndTerminatesByItself) {
  const Shader fragment = glslShader(Stage::Fragment, R"(
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(location = 0) in vec4 color;
    layout(location = 0) out vec4 outColor;
    void main() {
      if (gl_FragCoord.x < 11) demote;
      outColor = vec4(abs(dFdxFine(float(helperInvocationEXT()))), color.gba);
      if (gl_FragCoord.y > 31) discard;
    })",
                                     {.spirvMinor = 6});
  Scene scene = seamlessCut("void main() {}", kOneSample);
  scene.draws[0].shaders.back() = fragment;
  expectAsNative(scene, {.shadingFeatures = true});
}

TEST(AlphaToCoverage, CombinesWithTheCut) {
  Scene scene =
      diagonalCut("void main() { outColor = vec4(color.rgb, pixel() % 2); }", kFourSamples);
  scene.draws[0].alphaToCoverage = true;
  expectAsNative(scene);
}

TEST(DepthOnly, LaterDrawsTestAgainstTheClippedDepth) {
  Scene scene = diagonalCut("", kOneSample);
  scene.draws.push_back(drawWith({.clip = 0}, rectangle({.depth = 0.75f})));
  scene.draws[1].depthCompare = VK_COMPARE_OP_GREATER;
  scene.draws[1].depthWrite = false;
  const Picture picture = expectAsNative(scene);
  EXPECT_GT(picture.at(10, 10).color[3], 0);
  EXPECT_FALSE(picture.at(50, 50).drawn());
}

}  // namespace
}  // namespace underpass::test
