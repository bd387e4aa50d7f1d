// ViewIndex in each emulated stage.

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using Multiview = StageTest;
UNDERPASS_ON(Multiview, Platform::PoorLavapipe, Platform::SwiftShader);

std::string withViews(const std::string& source) {
  return "#extension GL_EXT_multiview : require\n" + source;
}

void expectEachView(const Recipe& recipe) {
  for (const uint32_t subpasses : {0, 1}) {
    const Canvas canvas{.layers = 4, .subpasses = subpasses, .viewMask = 0b1101};
    const Script script = [&](Studio& s) {
      s.beginPass();
      s.useAfresh(recipe);
      s.band("each view");
      s.draw(15);
      s.endPass();
    };
    const Outcome reference = performNatively(script, canvas);
    const auto view = [&](size_t i) {
      return std::span(reference.pixels).subspan(i * kWidth * kHeight, kWidth * kHeight);
    };
    EXPECT_FALSE(std::ranges::equal(view(0), view(2)) || std::ranges::equal(view(2), view(3)));
    expectSameOutcome(reference, perform(stackOf(Multiview::GetParam()), script, canvas));
  }
}

const std::string kVertex = withViews(R"(
  layout(location = 0) in vec4 value;
  layout(location = 0) out vec4 color;
  void main() {
    gl_Position = at(value.xy + vec2(gl_ViewIndex, 0));
    gl_PointSize = 2;
    color = vec4(gl_VertexIndex, gl_ViewIndex, value.z, 1);
  })");

TEST_P(Multiview, InAVertexShaderBesidePrimitiveId) {
  expectEachView({.vertex = kVertex, .fragment = withViews(R"(
    layout(location = 0) flat in vec4 color;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(color.g, gl_PrimitiveID, gl_ViewIndex, 1); })")});
}

TEST_P(Multiview, InAGeometryShader) {
  for (const char* most : {"4", "90"}) {
    expectEachView({.geometry = withViews(
                        geometryShader("points", std::string("points, max_vertices = ") + most, R"(
      void main() {
        for (int i = 0; i <= gl_ViewIndex; ++i) put(vec2(gl_PrimitiveIDIn, i) + 0.5, colors[0]);
      })"))});
  }
}

TEST_P(Multiview, InEachStageOfTessellation) {
  Recipe recipe = tiles();
  recipe.vertex = kVertex;
  expectEachView(recipe);
  recipe = tiles("quads", "gl_ViewIndex == 2 ? 0 : 2");
  recipe.control = withViews(recipe.control);
  expectEachView(recipe);
  recipe = tiles();
  recipe.evaluation =
      withViews(evaluationShader("quads", "void main() { tile(vec4(1 + gl_ViewIndex)); }"));
  expectEachView(recipe);
}

}  // namespace
}  // namespace underpass::test
