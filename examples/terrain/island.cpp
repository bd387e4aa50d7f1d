#include "examples/terrain/island.h"

#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kVertexShader[] = {
#include "examples/terrain/island.vert.inc"
};
constexpr uint32_t kControlShader[] = {
#include "examples/terrain/island.tesc.inc"
};
constexpr uint32_t kEvaluationShader[] = {
#include "examples/terrain/island.tese.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "examples/terrain/island.frag.inc"
};

constexpr uint32_t kPatchesPerUnit = 8;
constexpr VkClearColorValue kBackground{{0.004F, 0.006F, 0.014F, 1}};

Image drawIsland(VkPhysicalDevice gpu, uint32_t size, Route) {
  Mesh mesh;
  const IndexRange ground = mesh.addPatches(2 * kPatchesPerUnit, [](float u, float v) {
    return Vertex{{2 * u - 1, 0, 2 * v - 1}};
  });
  Device device(gpu, {.tessellationShader = VK_TRUE});
  Target target(device, {size, size}, VK_SAMPLE_COUNT_4_BIT);
  const MeshPipeline pipeline(
      device, target,
      MeshPipeline::quadProgram(kVertexShader, kControlShader, kEvaluationShader, kFragmentShader),
      mesh, bytesOf(float(size)));
  target.draw(kBackground, [&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    // Row by row, since lavapipe 22.3's own stage stops at 65,535 vertices in a draw.
    const uint32_t row = ground.count / (2 * kPatchesPerUnit);
    for (uint32_t first = 0; first < ground.count; first += row) {
      pipeline.draw(commands, {ground.first + first, row}, bytesOf(float{kPatchesPerUnit}));
    }
  });
  return target.read();
}

}  // namespace

const Comparison kIsland{
    .feature = "tessellation",
    .needs = [](const VkPhysicalDeviceFeatures& has) { return has.tessellationShader != 0; },
    .emulate = "tessellation_shader",
    .rewrite = "rewrote tessellation",
    .draw = drawIsland};

}  // namespace underpass::examples
