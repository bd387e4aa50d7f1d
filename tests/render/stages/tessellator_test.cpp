// The real kernel's primitives, bit for bit against lavapipe's, which follow Direct3D's pattern.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <random>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using Tessellator = StageTest;
UNDERPASS_ON(Tessellator, Platform::PoorLavapipe, Platform::SwiftShader);
using CapturedTessellator = StageTest;
UNDERPASS_ON(CapturedTessellator, Platform::PoorLavapipe);

// Four outer ones, and two inner ones.
using Levels = std::array<float, 6>;
// The bits of TessCoord, for up to three corners.
using Primitive = std::array<std::array<uint32_t, 3>, 3>;
using Patch = std::vector<Primitive>;

constexpr const char* kSpacings[] = {"equal_spacing", "fractional_even_spacing",
                                     "fractional_odd_spacing"};

// Only transform feedback shows the order of primitives, and SwiftShader lacks it.
enum class Reader : uint8_t { TransformFeedback, GeometryShader };

struct Modes {
  std::string layout;
  bool lowerLeftOrigin = false;

  size_t corners() const {
    return layout.ends_with("point_mode") ? 1 : layout.starts_with("isolines") ? 2 : 3;
  }
};

// Writes TessCoord and the patch's number, counted from 1, for each corner of each primitive.
Recipe recipeFor(const Modes& modes, Reader reader) {
  const bool captures = reader == Reader::TransformFeedback;
  const char* const inputs[] = {"", "points", "lines", "triangles"};
  const std::string storing =
      geometryShader(inputs[modes.corners()], "points, max_vertices = 1", R"(
    void main() {
      gl_PointSize = 1;
      uint size = 4 * gl_in.length();
      uint first = push.b + atomicAdd(stores[0], size);
      for (int i = 0; i < size; ++i) stores[first + i] = floatBitsToUint(colors[i / 4][i % 4]);
    })");
  return {.control = controlShader(1, R"(
            float level(int i) { return uintBitsToFloat(stores[1 + 6 * (push.a + gl_PrimitiveID) + i]); }
            void main() {
              gl_TessLevelOuter = float[](level(0), level(1), level(2), level(3));
              gl_TessLevelInner = float[](level(4), level(5));
            })"),
          .evaluation = fmt::format(R"(
            layout({}) in;
            layout(location = 0{}) out vec4 color;
            void main() {{
              gl_Position = vec4(0, 0, 0, 1);
              gl_PointSize = 1;
              color = vec4(gl_TessCoord, 1 + push.a + gl_PrimitiveID);
            }})",
                                    modes.layout, captures ? ", xfb_offset = 0" : ""),
          .geometry = captures ? "" : storing,
          .fragment = "",
          .patchSize = 1,
          .lowerLeftOrigin = modes.lowerLeftOrigin};
}

size_t mostWords(const std::vector<Levels>& patches, size_t corners) {
  size_t primitives = 0;
  for (const Levels& levels : patches) {
    const auto most = [&](size_t i) { return 2 + size_t(std::fmin(std::fabs(levels[i]), 64)); };
    primitives += 2 * std::max(most(4) * std::max(most(4), most(5)), most(0) * most(1)) + 4 * 64;
  }
  return primitives * corners * 4;
}

std::vector<Patch> tessellate(const Stack& stack, const Modes& modes, Reader reader,
                              const std::vector<Levels>& levels) {
  // Lavapipe 22.3 goes wrong past 65,535 vertices in a draw.
  constexpr size_t kPatchesPerDraw = 65535 / (65 * 65);
  const bool captures = reader == Reader::TransformFeedback;
  const size_t start = 1 + 6 * levels.size();
  const Script script = [&](Studio& s) {
    s.use(recipeFor(modes, reader));
    const size_t size = mostWords(levels, modes.corners());
    const Buffer stores = s.freshStores(start + (captures ? 0 : size));
    std::memcpy(&stores.bytes[4], levels.data(), levels.size() * sizeof(Levels));
    s.beginPass();
    if (captures) {
      VkBuffer buffer = s.output(size, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT).handle;
      const VkDeviceSize offset = 0;
      UNDERPASS_EXT(s, vkCmdBindTransformFeedbackBuffersEXT)
      (s.commands, 0, 1, &buffer, &offset, nullptr);
      UNDERPASS_EXT(s, vkCmdBeginTransformFeedbackEXT)(s.commands, 0, 0, nullptr, nullptr);
    }
    for (size_t first = 0; first < levels.size(); first += kPatchesPerDraw) {
      s.push({static_cast<int32_t>(first), static_cast<int32_t>(start)});
      s.draw(std::min(kPatchesPerDraw, levels.size() - first));
      if (captures) continue;
      // The next draw goes on with the same counter.
      s.endPass();
      s.barrier(VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
      s.beginPass();
    }
    if (captures)
      UNDERPASS_EXT(s, vkCmdEndTransformFeedbackEXT)(s.commands, 0, 0, nullptr, nullptr);
    s.endPass();
  };
  const Outcome outcome = perform(stack, script, {.subpasses = 1});
  const std::vector<uint32_t>& words = outcome.buffers.back();
  std::vector<Patch> patches(levels.size());
  for (size_t at = captures ? 0 : start; words.at(at + 3) != 0;) {
    Patch& patch = patches.at(static_cast<size_t>(std::bit_cast<float>(words[at + 3])) - 1);
    Primitive& primitive = patch.emplace_back();
    for (size_t i = 0; i < modes.corners(); ++i, at += 4) {
      primitive[i] = {words[at], words[at + 1], words[at + 2]};
    }
  }
  if (captures) return patches;
  for (Patch& patch : patches) std::ranges::sort(patch);
  return patches;
}

std::string spelled(const Primitive& primitive) {
  return fmt::format("{}", std::bit_cast<std::array<std::array<float, 3>, 3>>(primitive));
}

void expectAsNative(const Stack& stack, const Modes& modes, Reader reader,
                    const std::vector<Levels>& levels) {
  Stack reference = native();
  reference.stageFeatures = reference.synchronizationValidation = true;
  const std::vector<Patch> expected = tessellate(reference, modes, reader, levels);
  const std::vector<Patch> actual = tessellate(stack, modes, reader, levels);
  ASSERT_FALSE(expected.back().empty()) << modes.layout;
  for (size_t i = 0; i < levels.size(); ++i) {
    SCOPED_TRACE(fmt::format("{}, levels {}", modes.layout, levels[i]));
    ASSERT_EQ(actual[i].size(), expected[i].size());
    const auto [wrong, right] = std::ranges::mismatch(actual[i], expected[i]);
    ASSERT_TRUE(wrong == actual[i].end()) << "primitive " << wrong - actual[i].begin() << " is "
                                          << spelled(*wrong) << ", not " << spelled(*right);
  }
}

// Each in each place, among levels of 1 and among larger ones. None is denormal, which Vulkan may
// flush to 0: lavapipe 22.3 does, and 26.2 does not.
void addExtremeLevels(std::vector<Levels>& all) {
  constexpr float kHalfStep = 0x1p-17f;  // Levels are rounded to 65,536ths, and ties to even.
  for (const float extreme : {0.0f, -0.0f, -1.0f, NAN, -NAN, -INFINITY, FLT_MIN, 0.5f,
                              1 + kHalfStep, 1 + 1.5f * kHalfStep, 2 + kHalfStep, 2 + 2 * kHalfStep,
                              3 + 3 * kHalfStep, 63.5f, 1e9f, INFINITY}) {
    for (size_t place = 0; place < 6; ++place) {
      all.emplace_back(Levels{1, 1, 1, 1, 1, 1})[place] = extreme;
      all.emplace_back(Levels{2, 3, 4, 5, 4, 3})[place] = extreme;
    }
  }
}

// Every shape of a quad's centre, and then every number of segments on the rim and inside it.
void addWholeLevels(std::vector<Levels>& all) {
  for (int i = 0; i < 9 * 9; ++i) {
    const std::div_t inner = std::div(i, 9);
    all.push_back({1, 2, 9, 9, 1.0f + inner.quot, 1.0f + inner.rem});
  }
  for (int i = 1; i <= 64; ++i) {
    const float level = i;
    all.push_back({level, 65 - level, 7, 22, 5, level});
  }
  all.push_back({64, 64, 64, 64, 64, 64});
}

// Most are small, which keeps the patches cheap.
void addRandomLevels(std::vector<Levels>& all, size_t count) {
  std::minstd_rand random(1);
  for (size_t i = 0; i < count; ++i) {
    for (float& level : all.emplace_back()) {
      level = 1 + 63 * std::pow(random() % 100'000 / 100'000.0f, 2.0f);
    }
  }
}

std::vector<Levels> allLevels() {
  std::vector<Levels> all;
  addExtremeLevels(all);
  addWholeLevels(all);
  addRandomLevels(all, 64);
  return all;
}

TEST_P(CapturedTessellator, MakesLavapipesTrianglesInOrder) {
  int turn = 0;
  for (const char* domain : {"triangles", "quads"}) {
    for (const char* spacing : kSpacings) {
      const Modes modes{fmt::format("{}, {}, {}", domain, spacing, turn % 2 ? "ccw" : "cw"),
                        turn / 2 % 2 == 1};
      expectAsNative(stack(), modes, Reader::TransformFeedback, allLevels());
      ++turn;
    }
  }
}

TEST_P(CapturedTessellator, MakesLavapipesLinesInOrder) {
  for (const char* spacing : kSpacings) {
    expectAsNative(stack(), {fmt::format("isolines, {}", spacing), spacing == kSpacings[1]},
                   Reader::TransformFeedback, allLevels());
  }
}

TEST_P(CapturedTessellator, MakesLavapipesPointsInOrder) {
  for (const char* layout :
       {"triangles, equal_spacing", "triangles, fractional_odd_spacing", "quads, equal_spacing",
        "quads, fractional_even_spacing", "isolines, fractional_odd_spacing"}) {
    expectAsNative(stack(), {fmt::format("{}, point_mode", layout)}, Reader::TransformFeedback,
                   allLevels());
  }
}

TEST_P(Tessellator, AGeometryShaderGetsLavapipesPrimitives) {
  std::vector<Levels> levels{{1, 1, 1, 1, 1, 1}, {NAN, 2, 2, 2, 2, 2}, {64, 64, 64, 64, 64, 64}};
  addRandomLevels(levels, 42);
  for (const char* layout : {"triangles, fractional_odd_spacing", "quads, equal_spacing, cw",
                             "isolines, fractional_even_spacing"}) {
    expectAsNative(stack(), {layout}, Reader::GeometryShader, levels);
  }
}

bool touchesTheRim(const Primitive& triangle, bool isQuad) {
  return std::ranges::any_of(triangle, [&](const auto& corner) {
    const auto [u, v, w] = std::bit_cast<std::array<float, 3>>(corner);
    return u == 0 || v == 0 || (isQuad ? u == 1 || v == 1 : w == 0);
  });
}

// Vulkan's sixth rule of invariance. An inner level of 1 has no inner triangles when the patch is
// whole, so it must get none when the rim is divided.
TEST_P(Tessellator, InnerTrianglesIgnoreTheOuterLevels) {
  std::vector<Levels> levels;
  for (const float inner : {1.0f, 1.5f, 4.0f, 9.25f}) {
    for (const float outer : {1.0f, 1.001f, 3.0f, 20.5f}) {
      levels.push_back({outer, 1, outer, outer, inner, inner});
    }
  }
  for (const std::string domain : {"triangles", "quads"}) {
    std::vector<Patch> patches =
        tessellate(stack(), {domain + ", fractional_odd_spacing"}, Reader::GeometryShader, levels);
    for (size_t i = 0; i < patches.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}, levels {}", domain, levels[i]));
      ASSERT_FALSE(patches[i].empty());
      std::erase_if(patches[i],
                    [&](const Primitive& each) { return touchesTheRim(each, domain == "quads"); });
      EXPECT_EQ(patches[i].empty(), levels[i][4] == 1);
      EXPECT_TRUE(patches[i] == patches[i - i % 4]);
    }
  }
}

}  // namespace
}  // namespace underpass::test
