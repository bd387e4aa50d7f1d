// Geometry shaders, and what other draws pay for them.

#include <random>

#include "bench/rows.h"
#include "bench/shaders.h"
#include "bench/side.h"

namespace underpass::bench {
namespace {

using namespace examples;

constexpr const char* kGeometry = "geometry_shader";

// Covers the screen, in two triangles a cell.
Mesh grid(uint32_t columns, uint32_t rows) {
  Mesh mesh;
  mesh.addSurface(columns, rows, [](float u, float v) {
    return Vertex{{2 * u - 1, 2 * v - 1, 0.5F}, normalize({u - 0.5F, v - 0.5F, -1})};
  });
  return mesh;
}

Mesh scatteredPoints(uint32_t count) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must draw the same scene.
  std::minstd_rand engine;
  const auto random = [&] { return float(engine()) / float(std::minstd_rand::max()); };
  Mesh mesh;
  for (uint32_t i = 0; i < count; ++i) {
    mesh.vertices.push_back(
        {{2 * random() - 1, 2 * random() - 1, random()}, {random(), random(), random()}});
    mesh.indices.push_back(i);
  }
  return mesh;
}

// Records a pass with no geometry shader. Each draw has its own push constants, and every tenth
// changes the pipeline, the descriptor set and the buffers.
class OrdinaryPass {
 public:
  explicit OrdinaryPass(const char* emulate)
      : side_(emulate),
        target_(side_.device, {64, 64}, VK_SAMPLE_COUNT_1_BIT),
        materials_{material(kTintedFragment), material(kFlatFragment)} {}

  PFN_vkVoidFunction drawFunction() const {
    return vkGetDeviceProcAddr(side_.device.handle(), "vkCmdDrawIndexed");
  }

  void record(uint32_t draws) {
    constexpr uint32_t kDrawsPerMaterial = 10;
    side_.device.record([&](VkCommandBuffer commands) {
      target_.recordPass(commands, {}, [&](VkCommandBuffer) {
        for (uint32_t i = 0; i < draws; ++i) {
          const MeshPipeline& pipeline = materials_[i / kDrawsPerMaterial % 2];
          if (i % kDrawsPerMaterial == 0) pipeline.bind(commands);
          pipeline.draw(commands, {0, 6}, bytesOf(kIdentity));
        }
      });
    });
  }

 private:
  MeshPipeline material(Code fragment) {
    return {side_.device, target_, MeshPipeline::program(kPlainVertex, fragment), grid(1, 1),
            bytesOf(Scene())};
  }

  Side side_;
  Target target_;
  MeshPipeline materials_[2];
};

}  // namespace

void geometryRows() {
  OrdinaryPass native(nullptr);
  OrdinaryPass layered(kGeometry);
  // Or every row would compare the native stage with itself.
  if (native.drawFunction() == layered.drawFunction()) {
    throw std::runtime_error("the layer does not emulate geometry shaders");
  }

  const Scene scene;
  const auto row = [&](const char* name, Code geometry, VkPrimitiveTopology topology, Mesh mesh,
                       uint32_t draws) {
    Frame frame{.program = MeshPipeline::program(kPlainVertex, geometry, kTintedFragment),
                .mesh = std::move(mesh),
                .uniforms = bytesOf(scene),
                .draws = draws};
    frame.program.topology = topology;
    compareFrame(name, kGeometry, frame);
  };
  constexpr VkPrimitiveTopology kPoints = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  constexpr VkPrimitiveTopology kTriangles = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  row("100,000 point sprites", kSpriteGeometry, kPoints, scatteredPoints(100'000), 1);
  row("100,000 triangles passed through", kCopyGeometry, kTriangles, grid(250, 200), 1);
  row("1,000 geometry draws of 12 triangles", kCopyGeometry, kTriangles, grid(120, 50), 1000);

  constexpr uint32_t kDraws = 10'000;
  compare(
      "recording 10,000 ordinary draws", [&] { native.record(kDraws); },
      [&] { layered.record(kDraws); });
}

}  // namespace underpass::bench
