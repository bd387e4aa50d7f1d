#include "bench/stage_scenes.h"

#include <random>

#include "bench/shaders.h"

namespace underpass::bench {
namespace {

using namespace examples;

// So that filling them does not hide what small draws cost.
constexpr VkExtent2D kSmall{256, 256};
constexpr VkExtent2D kTiny{64, 64};

Frame sprites(Code geometry, uint32_t count, uint32_t draws = 1) {
  Frame frame{.program = MeshPipeline::program(kPlainVertex, geometry, kTintedFragment),
              .uniforms = copyOf(Scene()),
              .draws = draws};
  frame.program.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must draw the same scene.
  std::minstd_rand engine;
  const auto random = [&] { return float(engine()) / float(std::minstd_rand::max()); };
  for (uint32_t i = 0; i < count; ++i) {
    frame.mesh.vertices.push_back(
        {{2 * random() - 1, 2 * random() - 1, random()}, {random(), random(), random()}});
    frame.mesh.indices.push_back(i);
  }
  return frame;
}

Frame passedThrough(uint32_t columns, uint32_t rows, uint32_t draws) {
  return {.program = MeshPipeline::program(kPlainVertex, kCopyGeometry, kTintedFragment),
          .mesh = grid(columns, rows),
          .uniforms = copyOf(Scene()),
          .draws = draws};
}

// Lavapipe 22.3's own stage stops at 65,535 vertices in a draw, so large ones have two.
Frame terrain(uint32_t patchesPerSide, float level, uint32_t draws, uint32_t times = 1) {
  Frame frame{.program = MeshPipeline::quadProgram(kPlainVertex, kGroundControl, kGroundEvaluation,
                                                   kTintedFragment),
              .uniforms = copyOf(level),
              .draws = draws};
  for (uint32_t i = 0; i < times; ++i) {
    frame.mesh.addPatches(patchesPerSide, [](float u, float v) {
      return Vertex{{2 * u - 1, 2 * v - 1, 0}};
    });
  }
  return frame;
}

Frame within(VkExtent2D extent, Frame frame, uint32_t passes = 1) {
  frame.extent = extent;
  frame.passes = passes;
  return frame;
}

constexpr StageScene kScenes[] = {
    {"100,000 point sprites", kGeometry,
     [](uint32_t n) { return sprites(kSpriteGeometry, 100'000 * n); }, true},
    {"100,000 triangles passed through", kGeometry,
     [](uint32_t n) { return passedThrough(250, 200 * n, 1); }, true},
    {"1,000 geometry draws of 12 triangles", kGeometry,
     [](uint32_t) { return within(kSmall, passedThrough(120, 50, 1000)); }},
    {"1,000 geometry draws of 2 triangles", kGeometry,
     [](uint32_t) { return within(kSmall, passedThrough(40, 25, 1000)); }},
    {"10,000 geometry draws of 2 triangles", kGeometry,
     [](uint32_t n) { return within(kSmall, passedThrough(100, 100 * n, 10'000 * n)); }, true},
    {"1,000 passes of one such draw", kGeometry,
     [](uint32_t n) { return within(kTiny, passedThrough(40 * n, 25, 1000 * n), 1000 * n); }, true},
    {"100,000 sprites from a loop, stored", kGeometry,
     [](uint32_t n) { return sprites(kLoopGeometry, 100'000 * n); }, true},
    {"1,000 draws of 4 such sprites", kGeometry,
     [](uint32_t n) { return sprites(kLoopGeometry, 4000 * n, 1000 * n); }, true},
    {"terrain of 131,072 triangles, level 4", kTessellation,
     [](uint32_t n) { return terrain(64, 4, 2, n); }, true},
    {"terrain of 131,072 triangles, level 16", kTessellation,
     [](uint32_t) { return terrain(16, 16, 2); }},
    {"terrain of 131,072 triangles, level 64", kTessellation,
     [](uint32_t n) { return terrain(4, 64, 2, n); }, true},
    {"1,000 tessellated draws of one patch, level 2", kTessellation,
     [](uint32_t n) { return within(kSmall, terrain(10, 2, 1000 * n, 10 * n)); }, true},
};

}  // namespace

std::span<const StageScene> stageScenes() { return kScenes; }

std::vector<StageScene> allScenes() {
  std::vector all(std::begin(kScenes), std::end(kScenes));
  all.insert(all.end(), featureScenes().begin(), featureScenes().end());
  return all;
}

Mesh grid(uint32_t columns, uint32_t rows) {
  Mesh mesh;
  mesh.addSurface(columns, rows, [](float u, float v) {
    return Vertex{{2 * u - 1, 2 * v - 1, 0.5F}, normalize({u - 0.5F, v - 0.5F, -1})};
  });
  return mesh;
}

Frame leastFrame(std::string_view emulate) {
  if (emulate == kTessellation) return within(kTiny, terrain(1, 4, 1));
  Frame frame = within(kTiny, passedThrough(1, 1, 1));
  frame.mesh.indices.resize(3);
  return frame;
}

}  // namespace underpass::bench
