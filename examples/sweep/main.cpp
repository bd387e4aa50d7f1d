// Sweeps a plane through a knot with VK_UNDERPASS_clip_planes: one pipeline, new planes each draw.

#include <fmt/format.h>
#include <underpass/clip_planes.h>

#include <CLI/CLI.hpp>

#include "examples/common/instance.h"
#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kVertexShader[] = {
#include "examples/sweep/knot.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "examples/sweep/knot.frag.inc"
};
constexpr uint32_t kModelPositionLocation = 0;  // In knot.vert.

// In model space, the plane moves from outside the knot to past its middle.
constexpr Vec3 kKeptSide{-0.55F, -0.70F, -0.45F};
constexpr float kOffsets[] = {0.90F, 0.38F, 0.10F, -0.18F};
constexpr float kRimWidth = 0.018F;
constexpr uint32_t kPanelCount = std::size(kOffsets);
constexpr VkClearColorValue kBackground{{0.004F, 0.006F, 0.014F, 1}};

// Mirrors scene.glsl.
struct Draw {
  uint32_t panel;
  VkBool32 white;
};

VkClipPlaneUNDERPASS plane(Vec3 normal, float offset) {
  return {normal.x, normal.y, normal.z, offset};
}

Image drawSweep(uint32_t size) {
  // 1. Enable the layer, and the device extension that it provides. No feature is needed.
  const Instance instance(Route::kThroughLayer);
  const std::optional<Gpu> gpu = instance.bestGpu();
  if (!gpu) throw std::runtime_error("no suitable device: install lavapipe");
  Device device(gpu->handle, {}, {VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME});
  const auto cmdSetClipPlanes = reinterpret_cast<PFN_vkCmdSetClipPlanesUNDERPASS>(
      vkGetDeviceProcAddr(device.handle(), "vkCmdSetClipPlanesUNDERPASS"));

  Mesh mesh;
  const IndexRange knot = mesh.addTrefoil(0.2F);
  Target target(device, {kPanelCount * size, size}, VK_SAMPLE_COUNT_4_BIT);

  // 2. Chain this to the pipeline's create info. Planes are in the space of the chosen output;
  // with none chosen they would be in clip space.
  const VkPipelineClipPlanesCreateInfoUNDERPASS clipPlanes{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS,
      .flags = VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS |
               VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS,
      .mask = 0b11,
      .clipVertexLocation = kModelPositionLocation};
  const MeshPipeline pipeline(device, target, MeshPipeline::program(kVertexShader, kFragmentShader),
                              mesh, bytesOf(kPanelCount), &clipPlanes);

  target.draw(kBackground, [&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    for (uint32_t panel = 0; panel < kPanelCount; ++panel) {
      // 3. Set the planes like any other dynamic state.
      const VkClipPlaneUNDERPASS cut = plane(kKeptSide, kOffsets[panel]);
      cmdSetClipPlanes(commands, 0b01, 1, &cut);
      pipeline.draw(commands, knot, bytesOf(Draw{panel, VK_FALSE}));

      // Two planes that face each other keep a thin slice, which outlines the cut.
      const VkClipPlaneUNDERPASS rim[] = {plane(kKeptSide, kOffsets[panel] + kRimWidth),
                                          plane(kKeptSide * -1, -kOffsets[panel])};
      cmdSetClipPlanes(commands, 0b11, 2, rim);
      pipeline.draw(commands, knot, bytesOf(Draw{panel, VK_TRUE}));
    }
  });
  return target.read();
}

}  // namespace
}  // namespace underpass::examples

int main(int argc, char** argv) try {
  std::string output = "planes.png";
  uint32_t size = 320;
  CLI::App app("Draws the stages of a clip plane's sweep through a knot, side by side.");
  app.option_defaults()->always_capture_default();
  app.add_option("-o,--output", output, "The PNG file to write");
  app.add_option("--size", size, "Each stage's side in pixels")->check(CLI::Range(16, 1024));
  CLI11_PARSE(app, argc, argv);
  underpass::examples::writePng(underpass::examples::drawSweep(size), output);
  fmt::print("Wrote {}\n", output);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sweep: %s\n", error.what());
  return 1;
}
