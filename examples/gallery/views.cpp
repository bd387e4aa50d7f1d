#include "examples/gallery/views.h"

#include <cmath>
#include <numbers>

#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kVertexShader[] = {
#include "examples/gallery/views.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "examples/gallery/views.frag.inc"
};

constexpr uint32_t kBlocks = 16;  // Along each side of the texture.
constexpr VkClearColorValue kBackground{{0.012F, 0.012F, 0.02F, 1}};

bool hasViews(const VkPhysicalDeviceFeatures& it) {
  return it.multiViewport && it.fillModeNonSolid && it.textureCompressionBC;
}

Vertex onRing(float u, float v) {
  const float around = 2 * std::numbers::pi_v<float> * u,
              across = 2 * std::numbers::pi_v<float> * v;
  const Vec3 normal{std::cos(across) * std::cos(around), std::sin(across),
                    std::cos(across) * std::sin(around)};
  return {{0.62F * std::cos(around) + 0.3F * normal.x, 0.3F * normal.y,
           0.62F * std::sin(around) + 0.3F * normal.z},
          normal};
}

// Each block of BC1 is a bright dot on a colour of its own.
VkImageView createPattern(Device& device) {
  std::vector<uint32_t> words;
  for (uint32_t i = 0; i < kBlocks * kBlocks; ++i) {
    const uint32_t colour =
        (30 - i / kBlocks) << 11 | (8 + 2 * (i % kBlocks)) << 5 | 2 * (i / kBlocks);
    words.insert(words.end(), {colour << 16 | 0xFFFF, 0x55414155});
  }
  VkBuffer source =
      device.upload(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, std::as_bytes(std::span(words)));
  const Attachment texture = device.createAttachment(
      VK_FORMAT_BC1_RGB_SRGB_BLOCK, {4 * kBlocks, 4 * kBlocks}, VK_SAMPLE_COUNT_1_BIT,
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  device.fill(texture.image, {4 * kBlocks, 4 * kBlocks}, source);
  return texture.view;
}

Image drawViews(VkPhysicalDevice gpu, uint32_t size, Route /*route*/) {
  Device device(
      gpu, {.fillModeNonSolid = VK_TRUE, .multiViewport = VK_TRUE, .textureCompressionBC = VK_TRUE},
      {VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME});
  Mesh mesh;
  const IndexRange coarse = mesh.addSurface(20, 8, onRing), fine = mesh.addSurface(64, 32, onRing);
  Target target(device, {size, size}, VK_SAMPLE_COUNT_4_BIT);
  MeshPipeline::Program program = MeshPipeline::program(kVertexShader, kFragmentShader);
  const float half = float(size) / 2;
  program.viewports = {{0, 0, half, half, 0, 1},
                       {half, 0, half, half, 0, 1},
                       {0, half, half, half, 0, 1},
                       {half, half, half, half, 0, 1}};
  program.texture = createPattern(device);
  const MeshPipeline solid(device, target, program, mesh, bytesOf(size));
  program.polygonMode = VK_POLYGON_MODE_LINE;
  const MeshPipeline wires(device, target, program, mesh, bytesOf(size));
  target.draw(kBackground, [&](VkCommandBuffer commands) {
    wires.bind(commands);
    vkCmdDrawIndexed(commands, coarse.count, 3, coarse.first, 0, 0);
    solid.bind(commands);
    vkCmdDrawIndexed(commands, fine.count, 1, fine.first, 0, 3);
  });
  return target.read();
}

}  // namespace

const Comparison kViews{
    .feature = "viewports, wireframe and BC textures",
    .needs = hasViews,
    .emulate = "multi_viewport,viewport_index_layer,fill_mode_non_solid,texture_compression_bc",
    .rewrite = "rewrote raster shader",
    .draw = drawViews};

}  // namespace underpass::examples
