#include "examples/gallery/knots.h"

#include <underpass/clip_planes.h>

#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kPlainShader[] = {
#include "examples/gallery/knots.vert.inc"
};
constexpr uint32_t kCuttingShader[] = {
#include "examples/gallery/knots_cut.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "examples/sweep/knot.frag.inc"
};

constexpr float kOffsets[] = {0.90F, 0.38F, 0.10F, -0.18F};
constexpr VkClearColorValue kBackground{{0.006F, 0.014F, 0.03F, 1}};

// Mirrors knots_cut.vert.
struct Cut {
  uint32_t forFragmentShader[4];
  VkClipPlaneUNDERPASS plane;
};

Image drawKnots(VkPhysicalDevice gpu, uint32_t size, Route route) {
  const bool isNative = route == Route::kNative;
  std::vector<const char*> extensions{VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME};
  if (!isNative) extensions.push_back(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME);
  Device device(gpu, {.shaderClipDistance = isNative}, extensions);
  const auto cmdSetClipPlanes = reinterpret_cast<PFN_vkCmdSetClipPlanesUNDERPASS>(
      vkGetDeviceProcAddr(device.handle(), "vkCmdSetClipPlanesUNDERPASS"));

  Mesh mesh;
  const IndexRange knot = mesh.addTrefoil(0.2F);
  Target target(device, {size, size}, VK_SAMPLE_COUNT_4_BIT);
  const VkPipelineClipPlanesCreateInfoUNDERPASS planes{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS,
      .flags = VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS |
               VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS,
      .mask = 1};
  const MeshPipeline pipeline(device, target,
                              isNative ? MeshPipeline::program(kCuttingShader, kFragmentShader)
                                       : MeshPipeline::program(kPlainShader, kFragmentShader),
                              mesh, bytesOf(size), isNative ? nullptr : &planes);
  target.draw(kBackground, [&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    for (uint32_t i = 0; i < std::size(kOffsets); ++i) {
      const Cut cut{.plane = {-0.55F, -0.70F, -0.45F, kOffsets[i]}};
      if (!isNative) cmdSetClipPlanes(commands, 1, 1, &cut.plane);
      pipeline.draw(commands, knot, bytesOf(cut), i);
    }
  });
  return target.read();
}

}  // namespace

const Comparison kKnots{.feature = "user clip planes and draw parameters",
                        .needs = hasDistances,
                        .emulate = "clip_distance,draw_parameters",
                        .rewrite = "rewrote",
                        .draw = drawKnots};

}  // namespace underpass::examples
