#include "examples/cutaway/planet.h"

#include <numbers>

#include "examples/common/mesh_pipeline.h"

namespace underpass::examples {
namespace {

constexpr uint32_t kVertexShader[] = {
#include "examples/cutaway/planet.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "examples/cutaway/planet.frag.inc"
};

// Material, Part and Shell mirror scene.glsl.
struct Material {
  Vec3 front;
  float bands = 0;
  Vec3 back;
  float glow = 0;
};

struct Part {
  Material material;
  std::array<Plane, 3> clip;
  Plane cull;
};

struct Shell {
  std::array<Plane, 3> notch;  // What lies inside all three is cut away.
  float innerRadius;
  float outerRadius;
  float padding[2];
};

struct Stratum {
  float innerRadius;
  float outerRadius;
  float notchHalfAngle;
  float notchFloor;
  Material surface;
  Vec3 section;
};

struct Ring {
  float innerRadius;
  float outerRadius;
  Material tiles;
  Plane opening;
};

constexpr Material kOcean{{0.01F, 0.13F, 0.52F}, 1, {0.01F, 0.26F, 0.32F}};
constexpr Material kMantle{{0.40F, 0.02F, 0.13F}, 0, {0.22F, 0.02F, 0.24F}};
constexpr Material kMagma{{1.00F, 0.18F, 0.01F}, 0, {0.62F, 0.04F, 0.01F}};
constexpr Stratum kStrata[] = {{0.94F, 1.00F, 0.90F, -0.26F, kOcean, {0.85F, 1.10F, 1.20F}},
                               {0.74F, 0.80F, 0.80F, -0.13F, kMantle, {1.40F, 0.58F, 0.58F}},
                               {0.54F, 0.60F, 0.74F, -0.05F, kMagma, {1.60F, 0.90F, 0.26F}}};
constexpr Vec3 kAway{-0.14F, 0, -0.99F};
constexpr Ring kRings[] = {
    {1.14F, 1.23F, {{0.30F, 0.42F, 0.72F}, 0, {0.16F, 0.25F, 0.52F}}, {kAway, 0.72F}},
    {1.25F, 1.35F, {{1.10F, 0.80F, 0.46F}, 0, {0.72F, 0.44F, 0.20F}}, {kAway, 0.92F}},
    {1.37F, 1.45F, {{0.52F, 0.66F, 0.92F}, 0, {0.26F, 0.38F, 0.66F}}, {kAway, 1.14F}}};
constexpr float kCoreRadius = 0.34F;
constexpr Material kCore{.front = {1.0F, 0.42F, 0.05F}, .glow = 1};
constexpr VkClearColorValue kSpace{{0.004F, 0.006F, 0.014F, 1}};

struct Scene {
  struct Draw {
    IndexRange range;
    Part part;
  };

  Mesh mesh;
  std::vector<Draw> draws;
  std::vector<Shell> shells;  // For the shadows.
};

void addStratum(Scene& scene, const Stratum& stratum) {
  const float sine = std::sin(stratum.notchHalfAngle);
  const float cosine = std::cos(stratum.notchHalfAngle);
  const Plane left{{cosine, 0, sine}, 0};
  const Plane right{{-cosine, 0, sine}, 0};
  const Plane floor{{0, 1, 0}, -stratum.notchFloor};
  scene.shells.push_back({{left, right, floor}, stratum.innerRadius, stratum.outerRadius});

  // Clipping keeps an intersection of half-spaces, which is convex, and a notched ball is not. So
  // each sphere is drawn as three convex pieces, which must meet without a seam.
  for (const float radius : {stratum.outerRadius, stratum.innerRadius}) {
    const IndexRange sphere = scene.mesh.addSphere(radius);
    scene.draws.push_back({sphere, {stratum.surface, {-floor}}});
    scene.draws.push_back({sphere, {stratum.surface, {floor, -left}}});
    scene.draws.push_back({sphere, {stratum.surface, {floor, left, -right}}});
  }

  // Each wall of the notch is a whole ring, trimmed by the other two walls.
  const auto addWall = [&](Plane wall, Plane first, Plane second) {
    scene.draws.push_back({scene.mesh.addSection(wall, stratum.innerRadius, stratum.outerRadius),
                           {{.front = stratum.section}, {first, second}}});
  };
  addWall(left, right, floor);
  addWall(right, left, floor);
  addWall(floor, left, right);
}

// Each tile is one triangle, so culling takes it or leaves it whole.
void addRing(Scene& scene, const Ring& ring) {
  constexpr int kTiles = 168;
  constexpr float kGap = 0.16F;
  const auto zigzag = [&](int step) {
    const float angle = 2 * std::numbers::pi_v<float> * float(step) / kTiles;
    return Vec3{std::sin(angle), 0, std::cos(angle)} *
           (step % 2 ? ring.outerRadius : ring.innerRadius);
  };
  std::vector<Vec3> corners;
  for (int tile = 0; tile < kTiles; ++tile) {
    const Vec3 triangle[] = {zigzag(tile), zigzag(tile + 1), zigzag(tile + 2)};
    const Vec3 centre = (triangle[0] + triangle[1] + triangle[2]) * (1.0F / 3);
    for (const Vec3 corner : triangle) corners.push_back(corner + (centre - corner) * kGap);
  }
  // Neighbouring tiles wind opposite ways, so the two sides' colours alternate.
  scene.draws.push_back({scene.mesh.addTriangles(corners), {ring.tiles, {}, ring.opening}});
}

Scene buildScene() {
  Scene scene;
  for (const Stratum& stratum : kStrata) addStratum(scene, stratum);
  scene.draws.push_back({scene.mesh.addSphere(kCoreRadius), {kCore}});
  for (const Ring& ring : kRings) addRing(scene, ring);
  return scene;
}

Image drawPlanet(VkPhysicalDevice gpu, uint32_t size, Route) {
  const Scene scene = buildScene();
  Device device(gpu, {.shaderClipDistance = VK_TRUE, .shaderCullDistance = VK_TRUE});
  Target target(device, {size, size}, VK_SAMPLE_COUNT_4_BIT);
  const MeshPipeline pipeline(device, target, MeshPipeline::program(kVertexShader, kFragmentShader),
                              scene.mesh, std::as_bytes(std::span(scene.shells)));
  target.draw(kSpace, [&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    for (const auto& [range, part] : scene.draws) pipeline.draw(commands, range, bytesOf(part));
  });
  return target.read();
}

}  // namespace

const Comparison kPlanet{.feature = "clip and cull distances",
                         .needs = hasDistances,
                         .emulate = "clip_distance,cull_distance",
                         .rewrite = "rewrote",
                         .draw = drawPlanet};

}  // namespace underpass::examples
