#include "examples/fur/creature.h"

#include <numbers>

#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kVertexShader[] = {
#include "examples/fur/creature.vert.inc"
};
constexpr uint32_t kSkinShader[] = {
#include "examples/fur/skin.frag.inc"
};
constexpr uint32_t kGrowingShader[] = {
#include "examples/fur/fur.geom.inc"
};
constexpr uint32_t kStrandShader[] = {
#include "examples/fur/fur.frag.inc"
};

// Mirrors scene.glsl.
struct Coat {
  Vec3 skin;
  float gloss = 0;
  Vec3 tips;
  float furLength = 0;
};

struct Part {
  Vec3 centre;
  Vec3 radii;
  uint32_t rows;
  Coat coat;
};

constexpr Coat kLongFur{{0.26F, 0.045F, 0.006F}, 0, {1, 0.46F, 0.09F}, 0.27F};
constexpr Coat kShortFur{{0.20F, 0.035F, 0.006F}, 0, {0.95F, 0.36F, 0.07F}, 0.12F};
constexpr Coat kWhite{{0.95F, 0.93F, 0.88F}, 0.5F};
constexpr Coat kBlack{{0.004F, 0.004F, 0.008F}, 1.5F};
constexpr Coat kPink{{0.55F, 0.07F, 0.09F}, 0.6F};

constexpr Part kMiddleParts[] = {{{0, 0, 0}, {0.86F, 0.8F, 0.8F}, 52, kLongFur},
                                 {{0, -0.07F, 0.85F}, {0.09F, 0.06F, 0.07F}, 12, kPink}};
// Each has a mirror image.
constexpr Part kSideParts[] = {{{0.5F, 0.9F, 0}, {0.17F, 0.36F, 0.12F}, 16, kShortFur},
                               {{0.42F, -0.9F, 0.38F}, {0.24F, 0.12F, 0.32F}, 16, kShortFur},
                               {{0.26F, 0.19F, 0.72F}, {0.19F, 0.21F, 0.17F}, 24, kWhite},
                               {{0.26F, 0.19F, 0.835F}, {0.1F, 0.115F, 0.075F}, 16, kBlack}};

constexpr VkClearColorValue kBackground{{0.006F, 0.014F, 0.03F, 1}};

IndexRange addEllipsoid(Mesh& mesh, const Part& part) {
  constexpr float kPi = std::numbers::pi_v<float>;
  return mesh.addSurface(2 * part.rows, part.rows, [&](float u, float v) {
    const float width = std::sin(kPi * v);
    const Vec3 p{-width * std::sin(2 * kPi * u), -std::cos(kPi * v),
                 -width * std::cos(2 * kPi * u)};
    const Vec3 r = part.radii;
    return Vertex{part.centre + Vec3{p.x * r.x, p.y * r.y, p.z * r.z},
                  normalize({p.x / r.x, p.y / r.y, p.z / r.z})};
  });
}

Image drawCreature(VkPhysicalDevice gpu, uint32_t size, Route) {
  Mesh mesh;
  std::vector<std::pair<IndexRange, Coat>> draws;
  const auto add = [&](const Part& part) {
    draws.emplace_back(addEllipsoid(mesh, part), part.coat);
  };
  for (const Part& part : kMiddleParts) add(part);
  for (Part part : kSideParts) {
    add(part);
    part.centre.x *= -1;
    add(part);
  }

  Device device(gpu, {.geometryShader = VK_TRUE});
  Target target(device, {size, size}, VK_SAMPLE_COUNT_4_BIT);
  const auto side = float(size);
  const MeshPipeline skin(device, target, MeshPipeline::program(kVertexShader, kSkinShader), mesh,
                          bytesOf(side));
  const MeshPipeline fur(device, target,
                         MeshPipeline::program(kVertexShader, kGrowingShader, kStrandShader), mesh,
                         bytesOf(side));

  target.draw(kBackground, [&](VkCommandBuffer commands) {
    for (const auto& [range, coat] : draws) {
      skin.bind(commands);
      skin.draw(commands, range, bytesOf(coat));
      if (coat.furLength == 0) continue;
      fur.bind(commands);
      fur.draw(commands, range, bytesOf(coat));
    }
  });
  return target.read();
}

}  // namespace

const Comparison kCreature{
    .feature = "geometry shaders",
    .needs = [](const VkPhysicalDeviceFeatures& has) { return has.geometryShader != 0; },
    .emulate = "geometry_shader",
    .rewrite = "rewrote geometry shader",
    .draw = drawCreature};

}  // namespace underpass::examples
