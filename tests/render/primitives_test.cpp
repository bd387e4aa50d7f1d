// Points, lines, strips, special values and dynamic state.

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

// Points of three pixels, with each sign of two distances.
std::vector<Vertex> points() {
  std::vector<Vertex> vertices(9);
  constexpr float kValues[] = {-1, 0, 0.5f};
  for (int i = 0; i < 9; ++i) {
    vertices[i] = vertexAt(5.5f + 6 * i, 20.5f, {kValues[i % 3], kValues[i / 3]});
  }
  return vertices;
}

// Lines along both axes, in both directions. Distance 0 cuts each on a pixel boundary, where every
// rule for a line's last pixel agrees. Distance 1 goes through each pair of signs.
std::vector<Vertex> lines() {
  std::vector<Vertex> vertices;
  for (int i = 0; i < 16; ++i) {
    const float across = 6.5f + 3 * i;
    for (int end = 0; end < 2; ++end) {
      const float along = (i >> 2 & 1) == end ? 4 : 60;
      const Distances distances = {(24 + i - along) / 8, i >> end & 1 ? -1.0f : 1.0f};
      vertices.push_back(i < 8 ? vertexAt(along, across, distances)
                               : vertexAt(across, along, distances));
    }
  }
  return vertices;
}

bool isBesideALinesCut(float x, float y) {
  for (int i = 0; i < 16; ++i) {
    const float along = i < 8 ? x : y;
    const float across = i < 8 ? y : x;
    if (std::abs(along - (24 + i)) < 1 && std::abs(across - (6.5f + 3 * i)) < 0.5f) return true;
  }
  return false;
}

class Primitives : public testing::TestWithParam<VkSampleCountFlagBits> {
 protected:
  static Scene sceneOf(Draw draw) { return {.draws = {std::move(draw)}, .samples = GetParam()}; }

  // Lavapipe 22.3 interpolates along a multisampled line half a pixel out of step with its
  // coverage, so there the pixel at a cut may differ.
  static void expectLinesAsNative(const Scene& scene) {
    expectAsNative(scene, {}, GetParam() == VK_SAMPLE_COUNT_1_BIT ? Excuse() : isBesideALinesCut);
  }
};

TEST_P(Primitives, PointsGoWhole) {
  expectAsNative(sceneOf(drawWith({.cull = 1, .primitive = Primitive::Point}, points())));
}

TEST_P(Primitives, LinesAreCutAndCulled) {
  expectLinesAsNative(sceneOf(drawWith({.cull = 1, .primitive = Primitive::Line}, lines())));
}

TEST_P(Primitives, PointsAndLinesFromLaterStages) {
  for (const bool geometry : {false, true}) {
    SCOPED_TRACE(geometry ? "geometry" : "tessellation");
    Program program{.cull = 1, .tessellation = !geometry, .geometry = geometry};
    program.primitive = Primitive::Point;
    expectAsNative(sceneOf(drawWith(program, points())));
    program.primitive = Primitive::Line;
    expectLinesAsNative(sceneOf(drawWith(program, lines())));
  }
}

TEST_P(Primitives, StripsAreCulledTriangleByTriangle) {
  Draw draw = drawWith({.clip = 0, .cull = 1}, {});
  draw.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  for (int i = 0; i < 14; ++i) {
    draw.vertices.push_back(vertexAt(4.5f + 4 * i, i % 2 ? 8.5f : 40.5f, {i % 5 ? -1.0f : 1.0f}));
  }
  expectAsNative(sceneOf(draw));
}

TEST_P(Primitives, ZeroIsInsideAndTinyNegativesAreOutside) {
  std::vector<Vertex> vertices;
  float x = 2;
  for (const Distances& distances : {Distances{0, 0},
                                     {-0.0f, -0.0f},
                                     {-1e-20f, 1},
                                     {1, -1e-20f},
                                     {1e-20f, 1e-20f},
                                     {1e20f, 1e20f},
                                     {-1e20f, 1}}) {
    vertices = vertices + std::vector{vertexAt(x, 8, distances), vertexAt(x + 7, 8, distances),
                                      vertexAt(x, 40, distances)};
    x += 8;
  }
  expectAsNative(sceneOf(drawWith({.cull = 1}, vertices)));
}

TEST_P(Primitives, DynamicTopology) {
  Scene scene = sceneOf(drawWith({}, rectangle({.planes = {kDiagonal}})));
  scene.draws.push_back(drawWith({.cull = 1, .primitive = Primitive::Line}, lines()));
  scene.draws.push_back(drawWith({.cull = 1, .primitive = Primitive::Point}, points()));
  for (Draw& draw : scene.draws) draw.dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY};
  expectLinesAsNative(scene);
}

TEST_P(Primitives, DynamicRasterizerDiscard) {
  Scene scene = sceneOf(drawWith({}, rectangle({.planes = {kDiagonal}})));
  scene.draws.push_back(drawWith({.fragment = ""}, rectangle({.planes = {kKeepLeft}})));
  scene.draws.push_back(drawWith({}, rectangle({.planes = {-kKeepLeft}})));
  scene.draws.back().rasterizerDiscard = true;
  for (Draw& draw : scene.draws) draw.dynamic = {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE};
  expectAsNative(scene);
}

TEST_P(Primitives, DynamicSampleCount) {
  Scene scene = sceneOf(drawWith({}, rectangle({.planes = {kDiagonal}})));
  scene.draws[0].dynamic = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT};
  expectAsNative(scene);
}

TEST_P(Primitives, TriangleThatLeavesTheFrustum) {
  // The distances put the cut where kKeepLeft does, and the picture's edges cut the rest.
  const auto corner = [](float x, float y) { return vertexAt(x, y, {kKeepLeft.c - x, 1}); };
  expectAsNative(
      sceneOf(drawWith({.cull = 1}, {corner(-64, -64), corner(256, -64), corner(-64, 256)})));
}

INSTANTIATE_TEST_SUITE_P(, Primitives,
                         testing::Values(VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_4_BIT),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace underpass::test
