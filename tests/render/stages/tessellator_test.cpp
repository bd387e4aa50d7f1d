// The specification's rules for the tessellator, on what the real kernel makes of random levels.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using Tessellator = StageTest;
UNDERPASS_ON(Tessellator, Platform::PoorLavapipe, Platform::SwiftShader);

struct Levels {
  std::array<float, 4> outer;
  std::array<float, 2> inner;
};

// Every float from 2^-7 to 1 is a whole number of these, and so is any that the kernel makes.
constexpr int64_t kOne = 1 << 30;
using Point = std::array<int64_t, 3>;
using Shape = std::vector<Point>;
using Patch = std::vector<Shape>;

const std::string kSpacings[] = {"equal_spacing", "fractional_even_spacing",
                                 "fractional_odd_spacing"};
const std::string kSurfaces[] = {"triangles", "quads"};

// A geometry shader stores each primitive's patch and coordinates.
Recipe storing(const std::string& modes, const std::string& primitive) {
  return {.control = controlShader(1, R"(
            float level(int i) { return uintBitsToFloat(stores[1 + 6 * gl_PrimitiveID + i]); }
            void main() {
              gl_TessLevelOuter = float[](level(0), level(1), level(2), level(3));
              gl_TessLevelInner = float[](level(4), level(5));
            })"),
          .evaluation =
              evaluationShader(modes, "void main() { tile(vec4(gl_TessCoord, gl_PrimitiveID)); }"),
          .geometry = geometryShader(primitive, "points, max_vertices = 1", R"(
            void main() {
              gl_PointSize = 1;
              uint first = push.a + 10 * atomicAdd(stores[0], 1);
              stores[first] = uint(colors[0].w);
              for (int i = 0; i < 3 * gl_in.length(); ++i) {
                stores[first + 1 + i] = floatBitsToUint(colors[i / 3][i % 3]);
              }
            })"),
          .fragment = "",
          .patchSize = 1};
}

std::vector<Patch> tessellate(const Stack& stack, const std::string& modes,
                              const std::vector<Levels>& levels) {
  const size_t corners = modes.ends_with("point_mode") ? 1 : modes.starts_with("isolines") ? 2 : 3;
  const char* const primitives[] = {"", "points", "lines", "triangles"};
  const size_t start = 1 + 6 * levels.size();
  const Script script = [&](Studio& s) {
    s.use(storing(modes, primitives[corners]));
    const Buffer stores = s.freshStores(start + levels.size() * 10 * 2 * 64 * 64);
    std::memcpy(&stores.bytes[4], levels.data(), levels.size() * sizeof(Levels));
    s.push({static_cast<int32_t>(start)});
    s.beginPass();
    s.draw(levels.size());
    s.endPass();
  };
  const std::vector<uint32_t> words = perform(stack, script, {.subpasses = 1}).buffers.at(0);
  std::vector<Patch> patches(levels.size());
  for (size_t i = 0; i < words[0]; ++i) {
    const uint32_t* stored = &words.at(start + 10 * i);
    Shape& shape = patches.at(stored[0]).emplace_back(corners);
    for (size_t j = 0; j < 3 * corners; ++j) {
      shape[j / 3][j % 3] = std::llround(double{std::bit_cast<float>(stored[1 + j])} * kOne);
    }
  }
  return patches;
}

// The ends of the range, levels just past a whole number, and then any.
std::vector<float> levelPool(size_t count) {
  std::vector<float> pool{0.25f, 1,       1.001f,  2,  2.001f, 3,   3.001f,
                          4,     61.001f, 62.001f, 63, 64,     1e9f};
  std::minstd_rand random(1);
  while (pool.size() < count) pool.push_back(1 + std::pow(random() % 1000 / 1000.0f, 3.0f) * 63);
  return pool;
}

// The first ones have a single level, and the others mix them.
std::vector<Levels> randomLevels(size_t count) {
  const std::vector<float> pool = levelPool(24);
  std::minstd_rand random(2);
  std::vector<Levels> all(count);
  for (size_t i = 0; i < count; ++i) {
    const auto pick = [&] { return pool[i < pool.size() ? i : random() % pool.size()]; };
    all[i] = {{pick(), pick(), pick(), pick()}, {pick(), pick()}};
  }
  return all;
}

std::set<Point> verticesOf(const Patch& patch) {
  std::set<Point> all;
  for (const Shape& shape : patch) all.insert(shape.begin(), shape.end());
  return all;
}

// Where the point lies along the edge that this outer level divides, if it is on that edge.
std::optional<int64_t> along(const Point& point, bool isQuad, size_t edge) {
  const size_t fixed = isQuad ? edge % 2 : edge;
  if (point[fixed] != (isQuad && edge >= 2 ? kOne : 0)) return std::nullopt;
  return point[fixed == 0 ? 1 : 0];
}

bool onOneEdge(const Point& a, const Point& b, bool isQuad) {
  for (size_t edge = 0; edge < (isQuad ? 4 : 3); ++edge) {
    if (along(a, isQuad, edge) && along(b, isQuad, edge)) return true;
  }
  return false;
}

// Triangles of one winding that pair up along every inner edge, and have the domain's area, cover
// it once.
void expectCoveredOnce(const Patch& patch, bool isQuad) {
  int64_t total = 0;
  std::set<std::pair<Point, Point>> edges;
  for (const Shape& t : patch) {
    const int64_t twiceArea =
        (t[1][0] - t[0][0]) * (t[2][1] - t[0][1]) - (t[2][0] - t[0][0]) * (t[1][1] - t[0][1]);
    ASSERT_GT(twiceArea, 0) << testing::PrintToString(t);
    total += twiceArea;
    for (size_t i = 0; i < 3; ++i) {
      ASSERT_TRUE(edges.emplace(t[i], t[(i + 1) % 3]).second);
      ASSERT_EQ(t[i][2], isQuad ? 0 : kOne - t[i][0] - t[i][1]);
    }
  }
  EXPECT_EQ(total, (isQuad ? 2 : 1) * kOne * kOne);
  for (const auto& [from, to] : edges) {
    ASSERT_NE(edges.contains({to, from}), onOneEdge(from, to, isQuad));
  }
}

TEST_P(Tessellator, CoversTheDomainOnceAndAgreesOnEdges) {
  const std::vector<Levels> levels = randomLevels(64);
  for (const std::string& spacing : kSpacings) {
    std::map<float, std::set<int64_t>> divisions;
    for (const std::string& domain : kSurfaces) {
      const bool isQuad = domain == "quads";
      const std::string layout = fmt::format("{}, cw, {}", domain, spacing);
      const std::vector<Patch> patches = tessellate(stack(), layout, levels);
      for (size_t i = 0; i < levels.size(); ++i) {
        SCOPED_TRACE(testing::Message() << domain << ", " << spacing << ", patch " << i);
        ASSERT_NO_FATAL_FAILURE(expectCoveredOnce(patches[i], isQuad));
        const std::set<Point> vertices = verticesOf(patches[i]);
        for (size_t edge = 0; edge < (isQuad ? 4 : 3); ++edge) {
          std::set<int64_t> places, mirrored;
          for (const Point& vertex : vertices) {
            if (const auto place = along(vertex, isQuad, edge)) {
              places.insert(*place);
              mirrored.insert(kOne - *place);
            }
          }
          ASSERT_EQ(places, mirrored);
          ASSERT_EQ(places, divisions.emplace(levels[i].outer[edge], places).first->second);
        }
      }
    }
  }
}

TEST_P(Tessellator, TheInsideIgnoresTheOuterLevels) {
  std::vector<Levels> levels = randomLevels(48);
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i].inner = levels[i - i % 2].inner;
    for (float& level : levels[i].inner) level = std::max(level, 5.5f);
  }
  for (const std::string& domain : kSurfaces) {
    std::vector<Patch> patches = tessellate(stack(), domain + ", fractional_odd_spacing", levels);
    for (Patch& patch : patches) {
      std::erase_if(patch, [&](const Shape& shape) {
        return std::ranges::any_of(
            shape, [&](const Point& point) { return onOneEdge(point, point, domain == "quads"); });
      });
      std::ranges::sort(patch);
      EXPECT_FALSE(patch.empty());
    }
    for (size_t i = 0; i < patches.size(); i += 2) ASSERT_TRUE(patches[i] == patches[i + 1]) << i;
  }
}

TEST_P(Tessellator, PointModeGivesEachVertexOnce) {
  const std::vector<Levels> levels = randomLevels(32);
  for (const std::string domain : {"triangles", "quads", "isolines"}) {
    const std::string modes = domain + ", fractional_even_spacing";
    const std::vector<Patch> whole = tessellate(stack(), modes, levels);
    const std::vector<Patch> points = tessellate(stack(), modes + ", point_mode", levels);
    for (size_t i = 0; i < levels.size(); ++i) {
      ASSERT_TRUE(verticesOf(points[i]) == verticesOf(whole[i])) << domain << ", patch " << i;
      ASSERT_EQ(points[i].size(), verticesOf(whole[i]).size());
    }
  }
}

// Lavapipe's own drifts by up to a 2,000th at the highest levels.
void expectSameVertices(const std::set<Point>& expected, const std::set<Point>& actual) {
  constexpr int64_t kDrift = kOne / 2000;
  for (const Point& point : expected) {
    ASSERT_TRUE(std::any_of(
        actual.lower_bound({point[0] - kDrift}), actual.lower_bound({point[0] + kDrift}),
        [&](const Point& near) { return std::abs(near[1] - point[1]) < kDrift; }))
        << testing::PrintToString(point);
  }
}

// Where the short segments of fractional spacing lie is left open.
TEST_P(Tessellator, MakesWhatLavapipesOwnDoes) {
  std::vector<Levels> levels = randomLevels(40);
  for (const float discarding : {0.0f, -1.0f, NAN}) {
    for (size_t i = 0; i < 4; ++i) {
      levels.push_back({{2, 3, 4, 5}, {discarding, 3}});
      levels.back().outer[i] = discarding;
    }
  }
  levels.push_back({{INFINITY, 1, 1, 1}, {1, 1}});
  Stack reference = native();
  reference.stageFeatures = reference.synchronizationValidation = true;
  for (const std::string domain : {"triangles", "quads", "isolines"}) {
    for (const std::string& spacing : kSpacings) {
      const std::string layout = fmt::format("{}, {}", domain, spacing);
      const std::vector<Patch> expected = tessellate(reference, layout, levels);
      const std::vector<Patch> actual = tessellate(stack(), layout, levels);
      EXPECT_FALSE(expected[0].empty());
      for (size_t i = 0; i < levels.size(); ++i) {
        SCOPED_TRACE(testing::Message() << domain << ", " << spacing << ", patch " << i);
        ASSERT_EQ(actual[i].size(), expected[i].size());
        if (spacing != kSpacings[0]) continue;
        ASSERT_NO_FATAL_FAILURE(expectSameVertices(verticesOf(expected[i]), verticesOf(actual[i])));
      }
    }
  }
}

TEST_P(Tessellator, FractionalSpacingHasTwoEqualShortSegments) {
  std::vector<Levels> levels;
  for (const float level : levelPool(100)) levels.push_back({{1, level}});
  for (const bool isOdd : {false, true}) {
    const auto patches = tessellate(stack(), "isolines, " + kSpacings[isOdd ? 2 : 1], levels);
    for (size_t i = 0; i < levels.size(); ++i) {
      std::vector<double> lengths;
      for (const Shape& line : patches[i])
        lengths.push_back(double(line[1][0] - line[0][0]) / kOne);
      std::ranges::sort(lengths);
      const double level = std::clamp<double>(levels[i].outer[1], isOdd ? 1 : 2, isOdd ? 63 : 64);
      SCOPED_TRACE(level);
      ASSERT_EQ(lengths.size(), 2 * std::ceil((level - isOdd) / 2) + isOdd);
      if (lengths.size() < 3) continue;
      constexpr double kRounding = 2.0 / 65536;
      EXPECT_GT(lengths[0], 0);
      EXPECT_NEAR(lengths[0], lengths[1], kRounding);
      EXPECT_NEAR(lengths[2], lengths.back(), kRounding);
      // Levels are rounded up to 256ths.
      EXPECT_NEAR(lengths.back(), 1 / level, kRounding + 1 / (256 * level * level));
    }
  }
}

}  // namespace
}  // namespace underpass::test
