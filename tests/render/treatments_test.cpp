// What the debugging settings do to the picture.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/test_driver/spirv_scan.h"

namespace underpass::test {
namespace {

constexpr Vec4 kMagenta{1, 0, 1, 1};

Stack with(std::map<std::string, std::string> settings, const char* hide = "") {
  return {.hide = hide, .settings = std::move(settings)};
}

Draw plain(const Vec4& color = kOrange) {
  return drawWith({.clip = 0}, rectangle({.color = color}));
}

// The filter `geometry` chooses it.
Draw chosen(const Vec4& color = kGreen) {
  return drawWith({.clip = 0, .geometry = true}, wedge({.color = color}));
}

TEST(Paint, ColoursTheChosenPipelineAlone) {
  const Scene scene{.draws = {plain(), chosen()}};
  const Picture picture = expectAsSpelledOut({.draws = {plain(), chosen(kMagenta)}}, scene,
                                             with({{"PAINT", "geometry"}}));
  expectUntouched(scene.draws[0], picture.received[0]);
  expectAsSpelledOut({.draws = {plain({0, 0.5f, 1, 1}), chosen()}}, scene,
                     with({{"PAINT", "all,-geometry"}, {"PAINT_COLOR", "0, 0.5, 1"}}));
}

TEST(Paint, KeepsTheEmulatedCut) {
  expectAsSpelledOut(
      {.draws = {drawWith({}, rectangle({.planes = {kDiagonal}, .color = kMagenta}))}},
      {.draws = {drawWith({}, rectangle({.planes = {kDiagonal}}))}},
      with({{"PAINT", "all"}}, "clip_distance"));
}

TEST(Skip, LeavesOutTheChosenDraws) {
  Draw indirect = chosen();
  indirect.commands = [](Objects& objects, VkCommandBuffer commands) {
    const std::vector<uint32_t> command{3, 1, 0, 0};
    vkCmdDrawIndirect(
        commands, objects.bufferOf(command, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle, 0, 1, 0);
  };
  const Draw cut =
      drawWith({.tessellation = true, .geometry = true}, wedge({.planes = {kKeepLeft}}));
  for (const char* hide : {"", "clip_distance"}) {
    const Picture picture =
        expectAsSpelledOut({.draws = {plain()}}, {.draws = {chosen(), plain(), indirect, cut}},
                           with({{"SKIP", "geometry"}}, hide));
    EXPECT_FALSE(hasOpcode(codeOf(picture.received[0], Stage::Geometry), spv::OpEmitVertex));
  }
}

TEST(Skip, LeavesOutDispatches) {
  // A compute shader reads the picture back.
  const Picture picture = renderOn(with({{"SKIP", "compute"}}), {.draws = {plain()}});
  EXPECT_EQ(picture.occlusion, 56u * 56);
  EXPECT_EQ(picture.at(9, 9).color, Vec4{});
}

TEST(ShowNan, PaintsNanAndInfinity) {
  Draw draw = plain();
  draw.shaders[1] = fragmentShader(R"(
    void main() {
      outColor = color;
      if (gl_FragCoord.x < 16) outColor.g = uintBitsToFloat(0x7FC00000u + stores[0]);
      if (gl_FragCoord.x > 48) outColor.a = uintBitsToFloat(0xFF800000u + stores[0]);
    })");
  const Picture picture = renderOn(with({{"SHOW_NAN", "fragment"}}), {.draws = {draw}});
  EXPECT_EQ(picture.at(9, 9).color, kMagenta);
  EXPECT_EQ(picture.at(32, 9).color, kOrange);
  EXPECT_EQ(picture.at(55, 9).color, kMagenta);
}

TEST(ShowClipped, TintsWhatWouldGo) {
  const Draw cut = drawWith({}, rectangle({.planes = {kKeepLeft}}));
  for (const char* hide : {"", "clip_distance,cull_distance"}) {
    const Picture picture = renderOn(with({{"SHOW_CLIPPED", "all"}}, hide), {.draws = {cut}});
    EXPECT_EQ(picture.occlusion, 56u * 56);
    EXPECT_EQ(picture.at(32, 9).color, kOrange);
    EXPECT_EQ(picture.at(33, 9).color, (Vec4{1, 0.25f, 0.625f, 1}));

    // A depth pass keeps them too, or a later pass could not show them.
    const Scene depthOnly{.draws = {drawWith({.fragment = ""}, cut.vertices)}};
    EXPECT_EQ(renderOn(with({{"SHOW_CLIPPED", "all"}}, hide), depthOnly).occlusion, 56u * 56);
    expectAsNative({.draws = {cut}}, with({{"SHOW_CLIPPED", "geometry"}}, hide));
  }
}

TEST(Workarounds, ChangeTheChosenShaderAndNotThePicture) {
  Draw draw{.shaders = {vertexShader(R"(
                layout(constant_id = 0) const int count = 1;
                void main() { place(); mediump float half_ = 0.5 * count; outColor *= half_; })"),
                        fragmentShader("void main() { mediump vec4 c = color; outColor = c; }")},
            .vertices = rectangle({})};
  draw.shaders[0].constants = {2};
  const Scene scene{.draws = {draw}};
  struct Row {
    const char* setting;
    spv::Decoration decoration;
    bool isThere;
  };
  for (const Row& row : {Row{"DROP_RELAXED_PRECISION", spv::DecorationRelaxedPrecision, false},
                         {"INVARIANT_POSITION", spv::DecorationInvariant, true},
                         {"FOLD_SPEC_CONSTANTS", spv::DecorationSpecId, false}}) {
    SCOPED_TRACE(row.setting);
    const Picture picture = expectAsSpelledOut(scene, scene, with({{row.setting, "vertex"}}));
    EXPECT_NE(hasDecoration(draw.shaders[0].code, row.decoration), row.isThere);
    EXPECT_EQ(hasDecoration(codeOf(picture.received[0], Stage::Vertex), row.decoration),
              row.isThere);
    EXPECT_EQ(codeOf(picture.received[0], Stage::Fragment), draw.shaders[1].code);
  }
}

TEST(Workarounds, ZeroWhatIsNeverWritten) {
  Draw draw = plain();
  draw.shaders[1] = fragmentShader(R"(
    vec4 forgotten;
    void main() { float sum; for (int i = 0; i < 4; ++i) sum += 0.25; outColor.ra = forgotten.xy + sum; })");
  const Picture picture = expectAsSpelledOut({.draws = {plain(kRed)}}, {.draws = {draw}},
                                             with({{"ZERO_VARIABLES", "all"}}));
  EXPECT_TRUE(hasOpcode(codeOf(picture.received[0], Stage::Fragment), spv::OpConstantNull));
}

TEST(LowerFilter, NarrowsForcedEmulation) {
  const Surface surface{.planes = {kDiagonal}};
  const Scene scene{.draws = {drawWith({}, rectangle(surface)),
                              drawWith({.geometry = true}, rectangle(surface))}};
  const Picture picture = expectAsNative(
      scene, with({{"EMULATE", "clip_distance,draw_parameters"}, {"LOWER_FILTER", "geometry"}}));
  expectUntouched(scene.draws[0], picture.received[0]);
  EXPECT_TRUE(canDropSamples(picture.received[1]));
}

}  // namespace
}  // namespace underpass::test
