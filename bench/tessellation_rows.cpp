// Terrain from tessellation shaders.

#include <fmt/format.h>

#include "bench/rows.h"
#include "bench/shaders.h"
#include "bench/side.h"

namespace underpass::bench {
namespace {

using namespace examples;

constexpr const char* kTessellation = "tessellation_shader";

struct Terrain {
  uint32_t patchesPerSide;
  float level;

  double triangles() const { return 2.0 * level * level * patchesPerSide * patchesPerSide; }

  std::string name() const {
    return fmt::format("terrain of {} triangles, level {}", triangles(), level);
  }

  Frame frame() const {
    Frame frame{.program = MeshPipeline::quadProgram(kPlainVertex, kGroundControl,
                                                     kGroundEvaluation, kTintedFragment),
                .uniforms = bytesOf(level),
                // Lavapipe 22.3's own stage stops at 65,535 vertices in a draw.
                .draws = 2};
    frame.mesh.addPatches(patchesPerSide, [](float u, float v) {
      return Vertex{{2 * u - 1, 2 * v - 1, 0}};
    });
    return frame;
  }
};

}  // namespace

void tessellationRows() {
  for (const Terrain& terrain : {Terrain{64, 4}, Terrain{16, 16}, Terrain{4, 64}}) {
    compareFrame(terrain.name(), kTessellation, terrain.frame());
  }
  for (const Terrain& terrain : {Terrain{16, 16}, Terrain{16, 32}, Terrain{16, 64}}) {
    const Cost cost = costOfFrame(kTessellation, terrain.frame());
    fmt::print("{:58} {:.0f} ns and {:.1f} bytes of scratch a triangle\n", terrain.name(),
               cost.seconds * 1e9 / terrain.triangles(), cost.scratchBytes / terrain.triangles());
  }
}

}  // namespace underpass::bench
