// Seeded random stages, counts, primitives and distances.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

// The standard's distributions differ between libraries; its engines do not.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}
  int below(int limit) { return static_cast<int>(engine_() % limit); }
  bool oneIn(int odds) { return below(odds) == 0; }
  float between(float low, float high) { return low + (high - low) * below(4096) / 4096; }

 private:
  std::mt19937 engine_;
};

struct Point {
  double x, y;
};

Point onScreen(const Vertex& vertex) {
  const double scale = kSize / 2.0 / vertex.position[3];
  return {vertex.position[0] * scale + kSize / 2.0, vertex.position[1] * scale + kSize / 2.0};
}

// Where a distance is zero between two vertices, if it changes sign there.
std::optional<Point> crossing(const Vertex& a, const Vertex& b, int index) {
  const double atA = a.distances[index] / a.position[3];
  const double atB = b.distances[index] / b.position[3];
  if ((atA < 0) == (atB < 0)) return std::nullopt;
  const double t = atA / (atA - atB);
  return Point{std::lerp(onScreen(a).x, onScreen(b).x, t),
               std::lerp(onScreen(a).y, onScreen(b).y, t)};
}

// A segment, with the distance within which samples may differ.
struct Margin {
  Point from, to;
  double reach;

  bool holds(Point p) const {
    const double dx = to.x - from.x;
    const double dy = to.y - from.y;
    const double along = ((p.x - from.x) * dx + (p.y - from.y) * dy) / (dx * dx + dy * dy + 1e-12);
    const double t = std::clamp(along, 0.0, 1.0);
    return std::hypot(from.x + t * dx - p.x, from.y + t * dy - p.y) <= reach;
  }
};

// A native clipper puts new vertices on the cuts, and the rasterizer snaps each to a grid of 1/256
// pixel. That can move the cut, and the edges that end on it, by less than one step of the grid.
constexpr double kSnap = 1.0 / 256;
// A line that is cut ends by the rasterizer's rule for last pixels, not at the cut itself.
constexpr double kLineEnd = 1;

// Only clip distances earn a margin: culling and points are always exact.
std::vector<Margin> marginsOf(const Program& program, const std::vector<Vertex>& vertices) {
  const auto corners = static_cast<size_t>(program.primitive);
  std::vector<Margin> margins;
  for (size_t first = 0; first < vertices.size(); first += corners) {
    for (int index = 0; index < program.clip; ++index) {
      std::vector<Point> cut;
      for (size_t corner = 0; corner < corners; ++corner) {
        const Vertex& a = vertices[first + corner];
        const Vertex& b = vertices[first + (corner + 1) % corners];
        if (const std::optional<Point> point = crossing(a, b, index)) {
          cut.push_back(*point);
          margins.push_back({onScreen(a), onScreen(b), kSnap});
        }
      }
      if (!cut.empty()) margins.push_back({cut[0], cut[1], corners == 2 ? kLineEnd : kSnap});
    }
  }
  return margins;
}

Program randomProgram(Dice& dice) {
  constexpr Primitive kPrimitives[] = {Primitive::Point, Primitive::Line, Primitive::Triangle,
                                       Primitive::Triangle, Primitive::Triangle};
  const int count = 1 + dice.below(8);
  const int clip = dice.below(count + 1);
  return {.clip = clip,
          .cull = count - clip,
          .primitive = kPrimitives[dice.below(5)],
          .tessellation = dice.oneIn(3),
          .geometry = dice.oneIn(3),
          .relay = dice.oneIn(2),
          .options = {.spirvMinor = dice.below(7)}};
}

// Just outside a sliver, 1/w extrapolates to below zero. Lavapipe 22.3 divides by its value at the
// pixel's centre even for a sample's inputs, which then change sign.
bool isSliver(const std::vector<Vertex>& corners) {
  constexpr double kThinnest = 4;
  constexpr double kShortestLine = 16;
  if (corners.size() == 1) return false;
  const Point a = onScreen(corners[0]);
  const Point b = onScreen(corners[1]);
  const Point c = onScreen(corners.back());
  const double longest =
      std::max({std::hypot(a.x - b.x, a.y - b.y), std::hypot(b.x - c.x, b.y - c.y),
                std::hypot(c.x - a.x, c.y - a.y)});
  const double twiceArea = std::abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
  return corners.size() == 2 ? longest < kShortestLine : twiceArea <= kThinnest * longest;
}

// Colour and depth are constant over a primitive, so that only coverage can differ.
std::vector<Vertex> randomPrimitive(Dice& dice, const Program& program) {
  const Vec4 color = {dice.between(0, 0.25f), dice.between(0, 0.25f), dice.between(0, 0.25f), 1};
  const float depth = dice.below(16) / 16.0f;
  const auto coordinate = [&] { return 4 + dice.below(56 * 16) / 16.0f; };
  const int count = program.clip + program.cull;
  const int mostlyNegative = dice.below(2 * count);

  // Lavapipe 22.3 extrapolates half a pixel past the end of a multisampled line. A distance must
  // not be so near zero there that this changes its sign.
  const float least = program.primitive == Primitive::Line ? 1 : 0.125f;
  const bool upright = dice.oneIn(2);
  const float across = 4 + dice.below(56) + 0.5f;
  std::vector<Vertex> vertices;
  for (int corner = 0; corner < static_cast<int>(program.primitive); ++corner) {
    Distances distances{};
    for (int i = 0; i < count; ++i) {
      const bool negative = i == mostlyNegative ? !dice.oneIn(4) : dice.oneIn(2 * count);
      distances[i] = dice.between(least, 2) * (negative ? -1 : 1);
    }
    float x = coordinate();
    float y = coordinate();
    // A sloping line can change its steps all along when one end is snapped.
    if (program.primitive == Primitive::Line) (upright ? x : y) = across;
    vertices.push_back(vertexAt(x, y, distances, color, depth, 1 << dice.below(3)));
  }
  return isSliver(vertices) ? randomPrimitive(dice, program) : vertices;
}

class RandomScene : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomScene, LooksAsNative) {
  Dice dice(GetParam());
  const Program program = randomProgram(dice);
  std::vector<Vertex> vertices;
  for (int i = 0; i < 32; ++i) vertices = vertices + randomPrimitive(dice, program);
  const Scene scene{.draws = {drawWith(program, vertices)},
                    .samples = dice.oneIn(2) ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT};
  constexpr const char* kHidden[] = {"clip_distance,cull_distance",
                                     "clip_distance,cull_distance",
                                     "clip_distance,cull_distance,demote",
                                     "clip_distance,cull_distance,sample_rate_shading",
                                     "clip_distance",
                                     "cull_distance"};
  const Stack stack{.hide = kHidden[dice.below(std::size(kHidden))]};
  SCOPED_TRACE(testing::Message() << program.clip << " clip, " << program.cull << " cull, "
                                  << static_cast<int>(program.primitive)
                                  << " corners, tessellation " << program.tessellation
                                  << ", geometry " << program.geometry << ", relay "
                                  << program.relay << ", " << scene.samples << " samples, hiding "
                                  << stack.hide);

  const std::vector<Margin> margins = marginsOf(program, vertices);
  const Picture reference =
      renderReference({.draws = {referenceDrawWith(program, vertices)}, .samples = scene.samples});
  expectSame(reference, renderOn(stack, scene), [&](float x, float y) {
    return std::ranges::any_of(margins, [&](const Margin& margin) { return margin.holds({x, y}); });
  });
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomScene, testing::Range(0u, 48u));

}  // namespace
}  // namespace underpass::test
