// A stipple pattern runs on along a strip, and starts anew with the next.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Stipple = StageTest;
UNDERPASS_ON_LAVAPIPE(Stipple);

void expectDashes(const Outcome& reference) {
  const auto row = std::span(reference.pixels).first(kWidth);
  const auto drawn = std::ranges::count_if(row, [](const Vec4& pixel) { return pixel[3] != 0; });
  EXPECT_GT(drawn, 16);
  EXPECT_LT(drawn, 48);
}

TEST_P(Stipple, OfAGeometryShadersStrips) {
  expectDashes(compare([](Studio& s) {
    s.use({.geometry = geometryShader("points", "line_strip, max_vertices = 90", R"(
             void main() {
               for (int strip = 0; strip < 2; ++strip) {
                 for (int i = 0; i < 62 - 35 * strip; ++i) {
                   put(vec2(i, 2 * gl_PrimitiveIDIn + strip) + 0.5, colors[0]);
                 }
                 EndPrimitive();
               }
             })"),
           .stipple = 0x0f0f});
    s.beginPass();
    s.band("six strips");
    s.draw(3);
    s.endPass();
  }));
}

// Lavapipe's own pattern starts anew at each line that has a PrimitiveId, so the reference has
// none.
TEST_P(Stipple, OfADrawsStripsBesidePrimitiveId) {
  const auto showing = [](const std::string& id) {
    return [=](Studio& s) {
      s.use({.vertex =
                 "void main() { gl_Position = at(vec2(gl_VertexIndex, gl_InstanceIndex) + 0.5); }",
             .fragment =
                 "layout(location = 0) out vec4 o; void main() { o = vec4(1 + " + id + " / 100); }",
             .topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
             .attributes = {},
             .stipple = 0x0f0f});
      s.beginPass();
      s.band("three instances");
      s.draw(62, 3);
      s.endPass();
    };
  };
  const Outcome reference = performNatively(showing("0"));
  expectDashes(reference);
  expectSameOutcome(reference, perform(stack(), showing("gl_PrimitiveID")));
}

}  // namespace
}  // namespace underpass::test
